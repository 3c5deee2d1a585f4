"""One subject's run on one instrument, kept as an append-only log."""
