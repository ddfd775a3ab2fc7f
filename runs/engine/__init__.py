"""Plays tests against a bot and grades them. It knows neither the ORM nor Celery."""
