"""Strategies that weigh the cost of items against the loss from a wrong decision, on any enumerated model."""
