"""Telling people what a scheduled run found."""
