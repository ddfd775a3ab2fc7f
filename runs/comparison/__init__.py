"""One run beside another, and runs over time."""
