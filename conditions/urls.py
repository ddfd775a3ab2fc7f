from django.urls import path

from conditions import views
from conditions.kinds.judge.views import save_as_judge

urlpatterns = [
    path("turns/<int:pk>/conditions/form/", views.condition_form, name="condition-form"),
    path("turns/<int:pk>/conditions/save/", views.save_condition, name="save-condition"),
    path("turns/<int:pk>/conditions/save-as-judge/", save_as_judge, name="save-as-judge"),
    path("turns/<int:pk>/conditions/offer/", views.accept_offer, name="accept-offer"),
    path("conditions/<int:pk>/move/", views.move_condition, name="move-condition"),
    path("conditions/<int:pk>/delete/", views.delete_condition, name="delete-condition"),
    path("conditions/<int:pk>/restore/", views.restore_condition, name="restore-condition"),
]
