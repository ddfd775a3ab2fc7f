from django.urls import include, path

urlpatterns = [
    path("", include("agents.providers.urls")),
]
