"""Gives failed conditions the values that a bot has changed to on purpose."""
