"""The JSON API. It knows tokens and no cookies."""
