from django.urls import path

from studio.bots import views

urlpatterns = [
    path("bots/", views.bots, name="bots"),
    path("bots/new/", views.edit_bot, name="new-bot"),
    path("bots/curl/", views.read_curl, name="read-curl"),
    path("bots/<int:pk>/", views.edit_bot, name="bot"),
    path("bots/<int:pk>/delete/", views.delete_bot, name="delete-bot"),
]
