"""A test's earlier states."""
