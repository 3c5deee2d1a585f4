"""Partially ordered states: explicit posets and skill profiles."""
