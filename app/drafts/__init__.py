"""Instruments in the making, until they are published."""
