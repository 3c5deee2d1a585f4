"""What every route and page shares."""
