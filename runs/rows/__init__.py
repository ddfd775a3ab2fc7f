"""Editing a test's variables and data rows."""
