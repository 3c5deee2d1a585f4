"""What a class's results mean for teaching it."""
