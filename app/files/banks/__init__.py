"""Question banks, as learning platforms export them."""
