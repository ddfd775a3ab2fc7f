from django.urls import path

from studio.accounts import token_views, views

urlpatterns = [
    path("sign-in/", views.sign_in, name="sign-in"),
    path("sign-out/", views.sign_out, name="sign-out"),
    path("set-up/<slug:token>/", views.set_up, name="set-up"),
    path("password/", views.change_password, name="password"),
    path("tokens/", token_views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", token_views.revoke_token, name="revoke-token"),
    path("team/", views.team, name="team"),
    path("team/new/", views.edit_person, name="new-person"),
    path("team/<int:pk>/", views.edit_person, name="person"),
]
