"""Estimating an instrument's numbers from recorded responses."""
