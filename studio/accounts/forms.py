from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import AuthenticationForm

from studio.accounts.models import ROLE_DESCRIPTIONS, Role, User


class SignInForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "The email address or password is wrong."}


class FirstAdminForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    email = forms.EmailField(max_length=254)
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[password_validation.validate_password],
        help_text="At least 10 characters.",
    )

    def __init__(self, data: Any, person: User) -> None:
        super().__init__(data, initial={name: getattr(person, name) for name in ("name", "email", "role", "is_active")})
        self.person = person

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"].lower()
        if User.objects.filter(email=email).exclude(pk=self.person.pk).exists():
            raise forms.ValidationError("Someone already has this address.")
        return email

    def save(self) -> User:
        for name, value in self.cleaned_data.items():
            if name != "password":
                setattr(self.person, name, value)
            elif value:
                self.person.set_password(value)
        self.person.save()
        return self.person


class PersonForm(FirstAdminForm):
    role = forms.TypedChoiceField(
        coerce=int,
        widget=forms.RadioSelect,
        choices=[(role.value, f"{role.label}: {text}") for role, text in ROLE_DESCRIPTIONS.items()],
    )
    is_active = forms.BooleanField(label="Can sign in", required=False)

    def __init__(self, data: Any, person: User) -> None:
        super().__init__(data, person)
        password = self.fields["password"]
        if person.pk:
            password.required, password.label = False, "New password"
            password.help_text = "Leave it empty to keep their password."
        else:
            password.help_text += " They can change it after signing in."
            del self.fields["is_active"]

    def clean(self) -> None:
        stays_admin = self.cleaned_data.get("role") == Role.ADMIN and self.cleaned_data.get("is_active")
        admins = User.objects.select_for_update().filter(role=Role.ADMIN, is_active=True)
        if not stays_admin and list(admins) == [self.person]:
            raise forms.ValidationError("This is the only admin. Make someone else an admin first.")
