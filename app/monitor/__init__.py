"""Watching over an assignment while it is being taken."""
