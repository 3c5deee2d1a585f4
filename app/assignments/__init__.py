"""One instrument given to a whole group."""
