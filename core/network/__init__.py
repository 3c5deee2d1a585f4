"""Noisy-OR networks of conditions and findings."""
