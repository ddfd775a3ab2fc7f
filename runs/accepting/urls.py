from django.urls import path

from runs.accepting import views

urlpatterns = [
    path("acceptances/replies/<int:pk>/<int:index>/", views.accept_one, name="accept-value"),
    path("runs/<int:pk>/accept/<slug:cause>/", views.accept_all, name="accept-values"),
    path("acceptances/<int:pk>/undo/", views.undo_acceptance, name="undo-acceptance"),
]
