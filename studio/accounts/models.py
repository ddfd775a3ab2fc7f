from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class Role(models.IntegerChoices):
    """Each role can do all that the lower ones can."""

    VIEWER = 10, "Viewer"
    REVIEWER = 20, "Reviewer"
    AUTHOR = 30, "Author"
    ADMIN = 40, "Admin"


ROLE_DESCRIPTIONS = {
    Role.VIEWER: "reads tests and results",
    Role.REVIEWER: "also edits and publishes LLM Judges",
    Role.AUTHOR: "also edits tests and scripts, and starts runs",
    Role.ADMIN: "also manages people, bots, models and secrets",
}


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").lower())


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=200)
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)
    is_active = models.BooleanField(default=True)

    USERNAME_FIELD = "email"
    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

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
