"""One file that holds a whole database, and restores into SQLite or PostgreSQL, in this release or a later one."""
