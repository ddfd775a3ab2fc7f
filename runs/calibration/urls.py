from django.urls import path

from runs.calibration import panel, trial_views, upload, views

urlpatterns = [
    path("agreement/", views.calibration, name="calibration"),
    path("agreement/panel/", panel.panel, name="calibration-panel"),
    path("agreement/<int:version>/check/", trial_views.check_version, name="check-version"),
    path("examples/load/", upload.load_examples, name="load-examples"),
    path("examples/remove/", views.remove_examples, name="remove-examples"),
    path("preview/", trial_views.preview_edit, name="preview-edit"),
    path("preview/age/", trial_views.preview_age, name="preview-age"),
]
