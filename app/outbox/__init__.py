"""What leaves for other systems: the one HTTP client, and the deliveries that wait their turn."""
