"""Estimating items and priors from recorded responses."""
