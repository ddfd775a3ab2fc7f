from django.urls import include, path

urlpatterns = [
    path("", include("runs.urls")),
    path("", include("runs.review.urls")),
    path("", include("runs.schedules.urls")),
    path("", include("runs.api.urls")),
    path("", include("runs.upkeep.urls")),
    path("", include("studio.history.urls")),
    path("", include("runs.accepting.urls")),
    path("coverage/", include("runs.coverage.urls")),
    path("", include("studio.exchange.urls")),
    path("", include("conditions.urls")),
    path("", include("studio.suites.urls")),
    path("", include("agents.urls")),
    path("", include("studio.bots.urls")),
    path("", include("studio.accounts.urls")),
    path("", include("studio.manual.urls")),
]
