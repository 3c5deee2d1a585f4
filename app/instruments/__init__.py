"""Instrument documents: their format, their checks and their publication."""
