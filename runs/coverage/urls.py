from django.urls import path

from runs.coverage import views

urlpatterns = [
    path("bots/<int:pk>/", views.bot_coverage, name="bot-coverage"),
    path("bots/<int:pk>/names/", views.enter_names, name="enter-names"),
    path("bots/<int:pk>/fetch/", views.fetch_names, name="fetch-names"),
    path("bots/<int:pk>/old-runs/", views.read_old_runs, name="read-old-runs"),
    path("seen/<int:pk>/", views.sighting, name="sighting"),
    path("suites/<int:pk>/", views.suite_coverage, name="suite-coverage"),
]
