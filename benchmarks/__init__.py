"""Timings, beside the peers."""
