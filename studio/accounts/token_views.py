from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from studio.accounts.access import allow
from studio.accounts.models import Role, Token, User
from studio.accounts.tokens import issue, revoke
from studio.lib.web import INVALID, Request, go, page_or_part, submitted, tell, word


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=200, help_text="Such as “Checks on pull requests”.")


def _in_care_of(person: User) -> QuerySet[Token]:
    return Token.objects.select_related("owner").filter(**({} if person.is_admin else {"owner": person}))


@allow(get=Role.VIEWER, post=Role.VIEWER)
def tokens(request: Request) -> HttpResponse:
    form, secret = TokenForm(submitted(request)), None
    if form.is_valid():
        # Shown in this answer, and not after a redirect, so that it never sits in a stored session.
        form, secret = TokenForm(), issue(request.user, form.cleaned_data["name"])
    page = Paginator(_in_care_of(request.user), 100).get_page(word(request, "page"))
    template = page_or_part(request, "accounts/tokens.html#tokens")
    context = {"form": form, "secret": secret, "page": page}
    return render(request, template, context, status=INVALID if form.errors else 200)


@allow(post=Role.VIEWER)
def revoke_token(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(_in_care_of(request.user), pk=pk)
    revoke(token)
    tell(request, f"Revoked {token.name}.")
    return go(request, "tokens")
