"""Finding the optimal strategy: as a command, a job and a page."""
