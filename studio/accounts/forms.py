from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import password_validation
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.http import HttpRequest

from studio.accounts.models import ROLE_DESCRIPTIONS, Role, User
from studio.accounts.people import ONLY_ADMIN, is_only_admin
from studio.accounts.throttling import forgive, may_guess

PASSWORD_HELP = "At least 10 characters."


def _count_guess(request: HttpRequest, email: str) -> None:
    if not may_guess(request, email):
        minutes = settings.SIGN_IN_PAUSE.seconds // 60
        raise forms.ValidationError(f"Too many wrong passwords. Wait {minutes} minutes, or reset your password.")


class SignInForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "The email address or password is wrong."}

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        if not self.errors:
            _count_guess(self.request, self.cleaned_data["username"])
            super().clean()
            forgive(self.request, self.cleaned_data["username"])
        return self.cleaned_data


class ChangePasswordForm(PasswordChangeForm):
    def __init__(self, request: Any) -> None:
        super().__init__(request.user, request.POST or None)
        self.request = request
        self.fields["new_password1"].help_text, self.fields["new_password2"].help_text = PASSWORD_HELP, ""

    def clean_old_password(self) -> str:
        _count_guess(self.request, self.request.user.email)
        password = super().clean_old_password()
        forgive(self.request, self.request.user.email)
        return password


class EmailForm(forms.Form):
    email = forms.EmailField(max_length=254)

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"]
        return email.lower()


class FreeEmailForm(EmailForm):
    person: User | None = None

    def clean_email(self) -> str:
        email = super().clean_email()
        if User.objects.filter(email=email).first() not in (None, self.person):
            raise forms.ValidationError("Someone already has this address.")
        return email


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[password_validation.validate_password],
        help_text=PASSWORD_HELP,
    )


class JoiningForm(NewPasswordForm):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    field_order = ["name", "email"]


class FirstAdminForm(JoiningForm, FreeEmailForm):
    pass


class InvitationForm(FreeEmailForm):
    role = forms.TypedChoiceField(
        coerce=int,
        initial=Role.AUTHOR,
        widget=forms.RadioSelect,
        choices=[(role.value, f"{role.label}: {text}") for role, text in ROLE_DESCRIPTIONS.items()],
    )


class PersonForm(InvitationForm):
    name = forms.CharField(max_length=200)
    is_active = forms.BooleanField(
        label="Can sign in",
        required=False,
        help_text="Unticking it signs them out everywhere and revokes their API tokens for good.",
    )
    field_order = ["name"]

    def __init__(self, data: Any, person: User) -> None:
        super().__init__(data, initial={name: getattr(person, name) for name in self.base_fields})
        self.person = person

    def clean(self) -> None:
        stays_admin = self.cleaned_data.get("role") == Role.ADMIN and self.cleaned_data.get("is_active")
        if not stays_admin and self.person and is_only_admin(self.person):
            raise forms.ValidationError(ONLY_ADMIN)
