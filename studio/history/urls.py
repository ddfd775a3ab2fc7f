from django.urls import path

from studio.history import views

urlpatterns = [
    path("tests/<int:pk>/history/", views.history, name="case-history"),
    path("tests/<int:pk>/history/<int:change_id>/", views.earlier_state, name="case-state"),
]
