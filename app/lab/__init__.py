"""Pooled testing as a lab runs it: batches, forecasts, worklists and calls."""
