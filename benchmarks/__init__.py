"""Timings, which are no part of the tests."""
