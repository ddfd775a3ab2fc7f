from django.urls import path

from runs.rows import rewording_views, views

urlpatterns = [
    path("tests/<int:pk>/data/", views.data_page, name="case-data"),
    path("tests/<int:pk>/data/save/", views.save_data, name="save-data"),
    path("tests/<int:pk>/data/read/", views.read_cells, name="read-cells"),
    path("turns/<int:pk>/rewordings/", rewording_views.say_differently, name="say-differently"),
    path("turns/<int:pk>/rewordings/accept/", rewording_views.accept_rewordings, name="accept-rewordings"),
]
