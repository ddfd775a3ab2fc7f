from django.urls import path

from studio.suites import case_views, editor, simulated, views

urlpatterns = [
    path("", views.suites, name="suites"),
    path("suites/new/", views.suite_settings, name="new-suite"),
    path("suites/for-bot/<int:pk>/", case_views.first_case, name="first-case"),
    path("suites/<int:pk>/", views.suite, name="suite"),
    path("suites/<int:pk>/settings/", views.suite_settings, name="suite-settings"),
    path("suites/<int:pk>/duplicate/", views.duplicate_suite, name="duplicate-suite"),
    path("suites/<int:pk>/delete/", views.delete_suite, name="delete-suite"),
    path("suites/<int:pk>/restore/", views.restore_suite, name="restore-suite"),
    path("suites/<int:pk>/tests/new/", case_views.new_case, name="new-case"),
    path("suites/<int:pk>/tests/duplicate/", case_views.duplicate_cases, name="duplicate-cases"),
    path("suites/<int:pk>/tests/move/", case_views.move, name="move-cases"),
    path("suites/<int:pk>/tests/tag/", case_views.tag_cases, name="tag-cases"),
    path("suites/<int:pk>/tests/delete/", case_views.delete_cases, name="delete-cases"),
    path("suites/<int:pk>/tests/restore/", case_views.restore_cases, name="restore-cases"),
    path("tests/<int:pk>/", editor.editor, name="case"),
    path("tests/<int:pk>/settings/", case_views.case_settings, name="case-settings"),
    path("tests/<int:pk>/dismiss-lost/", case_views.dismiss_lost, name="dismiss-lost"),
    path("tests/<int:pk>/turns/", editor.new_turn, name="new-turn"),
    path("tests/<int:pk>/turns/simulated/", simulated.new_simulated_turn, name="new-simulated-turn"),
    path("turns/<int:pk>/simulated/", simulated.edit_simulated_turn, name="edit-simulated-turn"),
    path("turns/<int:pk>/", editor.edit_message, name="edit-turn"),
    path("turns/<int:pk>/insert/", editor.insert_form, name="insert-turn"),
    path("turns/<int:pk>/settings/", editor.turn_settings, name="turn-settings"),
    path("turns/<int:pk>/move/", editor.move_turn, name="move-turn"),
    path("turns/<int:pk>/delete/", editor.delete_turn, name="delete-turn"),
    path("turns/<int:pk>/restore/", editor.restore_turn, name="restore-turn"),
]
