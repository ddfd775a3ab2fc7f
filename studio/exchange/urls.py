from django.urls import path

from studio.exchange import views

urlpatterns = [
    path("import/", views.import_suite, name="import"),
    path("suites/<int:pk>/export/", views.download_suite, name="export"),
]
