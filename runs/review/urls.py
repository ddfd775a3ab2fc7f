from django.urls import path

from runs.review import queue, views

urlpatterns = [
    path("review/", queue.queue_page, name="review-queue"),
    path("review/count/", queue.queue_count, name="review-count"),
    path("review/<int:pk>/leave-out/", queue.leave_out, name="leave-out"),
    path("replies/<int:pk>/verdicts/<int:index>/agree/", views.review, {"agrees": True}, name="agree"),
    path("replies/<int:pk>/verdicts/<int:index>/disagree/", views.review, {"agrees": False}, name="disagree"),
    path("replies/<int:pk>/verdicts/<int:index>/overrule/", views.overrule, name="overrule"),
    path("replies/<int:pk>/verdicts/<int:index>/take-back/", views.take_back, name="take-back"),
]
