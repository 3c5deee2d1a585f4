"""Groups of subjects: a class and its students."""
