import pytest

from studio.accounts.models import Role, User
from studio.accounts.tokens import RefusedTokenError, issue, owner_of
from tests.people.conftest import at_once, edit, is_signed_in, link_in, try_password, use

REMOVALS = {
    "demoting": lambda admin, person: edit(admin, person, role=Role.AUTHOR),
    "deactivating": lambda admin, person: edit(admin, person, is_active=""),
    "deleting": lambda admin, person: admin.post(f"/team/{person.pk}/delete/"),
}


def admins():
    return User.objects.filter(role=Role.ADMIN, is_active=True).count()


def test_reactivating_brings_back_no_session_token_or_link(admin, author):
    token, link = issue(author.user, "Pipeline"), link_in(admin.post(f"/team/{author.user.pk}/reset-password/").text)
    edit(admin, author.user, is_active="")
    assert try_password(author.user).status_code == 200
    edit(admin, author.user)
    assert not is_signed_in(author)
    assert use(link).status_code == 404
    with pytest.raises(RefusedTokenError):
        owner_of(token)
    assert is_signed_in(try_password(author.user).client)


def test_a_new_role_holds_at_once_in_an_open_session(admin, author):
    edit(admin, author.user, role=Role.VIEWER)
    assert (is_signed_in(author), author.get("/import/").status_code) == (True, 403)


@pytest.mark.parametrize("removal", REMOVALS)
def test_the_only_admin_stays_one(admin, removal):
    answer = REMOVALS[removal](admin, admin.user)
    assert "only admin" in (admin.get(answer.url) if answer.status_code == 302 else answer).text
    assert admins() == 1


@pytest.mark.parametrize("removal", REMOVALS)
def test_two_admins_who_step_down_at_once_leave_one(sign_in, removal):
    for _ in range(5):
        User.objects.all().delete()
        pair = sign_in(Role.ADMIN), sign_in(Role.ADMIN)
        at_once(*(lambda client=client: REMOVALS[removal](client, client.user) for client in pair))
        assert admins() == 1
