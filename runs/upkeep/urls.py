from django.urls import path

from runs.upkeep import views

urlpatterns = [
    path("health/", views.health, name="health"),
    path("system/", views.system, name="system"),
    path("system/pruning/", views.pruning, name="pruning"),
]
