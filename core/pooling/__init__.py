"""Pooled testing: the states are sets of positive specimens, and the items are pools."""
