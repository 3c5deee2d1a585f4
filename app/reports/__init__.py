"""What a session found, for people: words, charts and exports."""
