"""Export and erasure of one subject, and the retention period."""
