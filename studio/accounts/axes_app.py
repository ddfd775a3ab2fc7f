from django.apps import AppConfig


class AxesTables(AppConfig):
    """django-axes without its signals, which every command would load. `throttling` calls it instead."""

    name = "axes"
    default_auto_field = "django.db.models.AutoField"
