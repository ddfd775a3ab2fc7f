from django.urls import path

from studio.manual import views

urlpatterns = [
    path("help/", views.manual, name="manual"),
    path("help/<slug:name>/", views.manual, name="manual"),
]
