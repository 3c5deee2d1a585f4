"""Long work, run in another process."""
