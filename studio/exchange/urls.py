from django.urls import path

from studio.exchange import views

urlpatterns = [
    path("import/", views.import_suite, name="import"),
    path("import/progress/", views.import_progress, name="import-progress"),
    path("import/template.<slug:kind>", views.download_template, name="import-template"),
    path("suite.schema.json", views.schema, name="suite-schema"),
    path("suites/<int:pk>/export/", views.download_suite, name="export"),
]
