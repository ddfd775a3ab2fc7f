from django.urls import path

from agents.providers import views

urlpatterns = [
    path("models/", views.providers, name="providers"),
    path("models/new/", views.edit_provider, name="new-provider"),
    path("models/<int:pk>/", views.edit_provider, name="provider"),
    path("models/<int:pk>/default/", views.make_default, name="default-provider"),
    path("models/<int:pk>/delete/", views.delete_provider, name="delete-provider"),
]
