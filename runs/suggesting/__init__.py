"""Suggests conditions for a turn, from what the bot did in it."""
