from django.urls import path

from studio.accounts import team_views, token_views, views
from studio.accounts.audit.views import audit_trail

urlpatterns = [
    path("sign-in/", views.sign_in, name="sign-in"),
    path("sign-out/", views.sign_out, name="sign-out"),
    path("signed-in/", views.signed_in, name="signed-in"),
    path("set-up/", views.set_up, name="set-up"),
    path("password/", views.change_password, name="password"),
    path("tokens/", token_views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", token_views.revoke_token, name="revoke-token"),
    path("forgot-password/", views.forgot_password, name="forgot-password"),
    path("welcome/", views.welcome, name="welcome"),
    path("team/", team_views.team, name="team"),
    path("team/invite/", team_views.invite, name="invite"),
    path("team/links/<int:pk>/revoke/", team_views.revoke_link, name="revoke-link"),
    path("team/<int:pk>/", team_views.edit_person, name="person"),
    path("team/<int:pk>/reset-password/", team_views.reset_password, name="reset-password"),
    path("team/<int:pk>/delete/", team_views.delete_person, name="delete-person"),
    path("audit/", audit_trail, name="audit"),
]
