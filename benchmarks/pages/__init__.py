"""Times every page of a big studio. docs/performance.md has the method."""
