from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from studio.lib.fields import JsonText


class Role(models.IntegerChoices):
    """Each role can do all that the lower ones can."""

    VIEWER = 10, "Viewer"
    REVIEWER = 20, "Reviewer"
    AUTHOR = 30, "Author"
    ADMIN = 40, "Admin"


ROLE_DESCRIPTIONS = {
    Role.VIEWER: "reads tests and results",
    Role.REVIEWER: "also reviews, overrules and re-grades, and edits and publishes LLM Judges",
    Role.AUTHOR: "also edits tests and scripts, and starts runs",
    Role.ADMIN: "also manages people, bots, models, secrets and the hosts that scripts may call",
}


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").lower())


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=200)
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)
    is_active = models.BooleanField(default=True)
    deactivations = models.PositiveIntegerField(default=0)

    USERNAME_FIELD = "email"
    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("person", args=[self.pk])

    def get_session_auth_hash(self) -> str:
        """A session holds this from its start, so none from before a deactivation works again."""
        usual = super().get_session_auth_hash()
        return (
            salted_hmac(usual, str(self.deactivations), algorithm="sha256").hexdigest() if self.deactivations else usual
        )

    @property
    def can_review(self) -> bool:
        return self.role >= Role.REVIEWER

    @property
    def can_author(self) -> bool:
        return self.role >= Role.AUTHOR

    @property
    def is_admin(self) -> bool:
        return self.role >= Role.ADMIN


class Token(models.Model):
    """Lets a program use the API as its owner. Revoking it deletes it."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True)
    # Its last characters, to tell it from the others.
    ending = models.CharField(max_length=4)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]


class Link(models.Model):
    """A way to choose a password: an invitation, or a reset if it has a person. Using or revoking it deletes it."""

    digest = models.CharField(max_length=64, unique=True)
    email = models.EmailField()
    person = models.ForeignKey(User, models.CASCADE, null=True, related_name="links")
    # Only an invitation gives its role.
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="links_made")
    # On the sign-in page, by anyone.
    is_asked_for = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Channel(models.TextChoices):
    BROWSER = "browser", "Browser"
    API = "api", "API"
    COMMAND_LINE = "command", "Command line"
    SCHEDULE = "schedule", "Schedule"


class Topic(models.TextChoices):
    TESTS = "tests", "Suites and tests"
    RUNS = "runs", "Runs and tries"
    REVIEWS = "reviews", "Reviews"
    AGENTS = "agents", "Global Agents"
    SET_UP = "set-up", "Set-up"
    PEOPLE = "people", "People and tokens"
    SIGN_INS = "sign-ins", "Sign-ins"
    OTHER = "other", "Other"


class Deed(models.Model):
    """Who did something, and when. The name is a copy, which outlives the person."""

    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    person = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    person_name = models.CharField(max_length=200)
    channel = models.CharField(max_length=10, choices=Channel)

    class Meta:
        abstract = True
        ordering = ["-pk"]

    @property
    def who(self) -> str:
        return self.person_name or "Someone"


class AuditEntry(Deed):
    topic = models.CharField(max_length=10, choices=Topic, db_index=True)
    # The sentence in pieces, each with the address that it links to or "".
    pieces = JsonText()
    # The sentence again, for searching.
    text = models.TextField()

    class Meta(Deed.Meta):
        indexes = [models.Index(fields=["channel"]), models.Index(fields=["person", "created_at"])]
