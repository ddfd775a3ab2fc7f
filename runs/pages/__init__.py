"""Views of runs and results, and of the last reply in the editor."""
