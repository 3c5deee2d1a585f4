"""Telling other programs what has happened, as Standard Webhooks lays it out."""
