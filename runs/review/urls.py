from django.urls import path

from runs.review import views

urlpatterns = [
    path("replies/<int:pk>/verdicts/<int:index>/agree/", views.review, {"agrees": True}, name="agree"),
    path("replies/<int:pk>/verdicts/<int:index>/disagree/", views.review, {"agrees": False}, name="disagree"),
]
