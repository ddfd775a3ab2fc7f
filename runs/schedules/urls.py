from django.urls import path

from runs.notifications import views as notifications
from runs.schedules import views

urlpatterns = [
    path("schedules/", views.schedules, name="schedules"),
    path("schedules/new/", views.edit_schedule, name="new-schedule"),
    path("schedules/times/", views.next_times, name="next-times"),
    path("schedules/<int:pk>/", views.schedule_page, name="schedule"),
    path("schedules/<int:pk>/edit/", views.edit_schedule, name="edit-schedule"),
    path("schedules/<int:pk>/pause/", views.pause, name="pause-schedule"),
    path("schedules/<int:pk>/resume/", views.resume, name="resume-schedule"),
    path("schedules/<int:pk>/run/", views.run_now, name="run-schedule"),
    path("schedules/<int:pk>/delete/", views.delete_schedule, name="delete-schedule"),
    path("notifications/", notifications.destinations, name="destinations"),
    path("notifications/new/", notifications.edit_destination, name="new-destination"),
    path("notifications/<int:pk>/", notifications.edit_destination, name="destination"),
    path("notifications/<int:pk>/test/", notifications.send_test, name="test-destination"),
    path("notifications/<int:pk>/delete/", notifications.delete_destination, name="delete-destination"),
    path("notifications/deliveries/<int:pk>/retry/", notifications.retry, name="retry-delivery"),
]
