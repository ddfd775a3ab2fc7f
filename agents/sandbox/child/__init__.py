"""What runs inside the helpers. There it is a top-level package, so it imports its own modules relatively."""
