"""Workspaces, people, their roles and their credentials."""
