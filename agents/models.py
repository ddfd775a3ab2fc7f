from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.urls import reverse

from agents.providers import PROVIDERS, ProviderSpec
from agents.spec import AGENT_KINDS, AgentName, AgentSpec
from studio.accounts.audit import Topic, record
from studio.accounts.models import User
from studio.lib.fields import JsonText, SavedEndpoint, unseal


class Provider(SavedEndpoint):
    is_default = models.BooleanField(default=False)

    class Meta:
        ordering = ["-is_default", "name"]
        constraints = [
            models.UniqueConstraint(fields=["is_default"], condition=models.Q(is_default=True), name="one_default")
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self.pk:
            self.is_default = not Provider.objects.filter(is_default=True).exists()
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("provider", args=[self.pk])

    @property
    def spec(self) -> ProviderSpec:
        return PROVIDERS[self.settings["kind"]].model_validate(self.settings)


class Agent(models.Model):
    """A judge, a script or a simulator. Tests use `current`; nothing uses `draft` until it is published."""

    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=200)
    current = models.ForeignKey("AgentVersion", models.SET_NULL, null=True, related_name="+")
    # The editor's fields as "typed", who typed them ("by"), and the version that they began from ("base").
    draft = JsonText(null=True)
    is_archived = models.BooleanField(default=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="one_agent_of_a_name")]

    def get_absolute_url(self) -> str:
        return reverse("agent", args=[self.kind, self.pk])

    @property
    def spec(self) -> AgentSpec:
        """The published version."""
        assert self.current is not None
        return self.current.spec_named(self.kind, self.name)

    @property
    def spec_class(self) -> type[AgentSpec]:
        return AGENT_KINDS[self.kind]

    @property
    def number(self) -> int:
        return self.current.number if self.current else 0

    def is_taken(self, name: str) -> bool:
        return Agent.objects.filter(kind=self.kind, name=name).exclude(pk=self.pk).exists()

    @transaction.atomic
    def publish(self, spec: AgentSpec, author: User | None, note: str = "") -> "AgentVersion":
        self.name = spec.name
        self.save()
        self.current = self.versions.create(
            number=(self.versions.aggregate(last=models.Max("number"))["last"] or 0) + 1,
            settings=spec.version_data(),
            provider=Provider.objects.get(name=spec.provider) if spec.provider else None,
            author=author,
            author_name=author.name if author else "",
            note=note,
        )
        self.save()
        record(Topic.AGENTS, "published version {} of the {} {}", self.number, self.kind, self, by=author)
        return self.current


class AgentVersion(models.Model):
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    # Follows a provider that is renamed. The name in `settings` is for when it is gone.
    provider = models.ForeignKey(Provider, models.SET_NULL, null=True, related_name="agent_versions")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    author_name = models.CharField(max_length=200)
    note = models.CharField(max_length=500)
    created_at = models.DateTimeField(auto_now_add=True)
    settings = JsonText()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["agent", "number"], name="one_version_of_a_number")]

    def spec_named(self, kind: str, name: str) -> AgentSpec:
        provider = {"provider": self.provider.name} if self.provider else {}
        return AGENT_KINDS[kind].model_validate(self.settings | provider | {"name": name})


def published_agents(names: Iterable[AgentName] | None = None) -> dict[AgentName, Agent]:
    agents = Agent.objects.exclude(current=None).select_related("current__provider")
    if names is None:
        return {(agent.kind, agent.name): agent for agent in agents}
    wanted = set(names)
    named = agents.filter(name__in=[name for _, name in wanted])
    return {(agent.kind, agent.name): agent for agent in named if (agent.kind, agent.name) in wanted}


class AllowedHost(models.Model):
    """A host that scripts may call through `http`, and the secret headers that go to it."""

    host = models.CharField(max_length=300, unique=True)
    sealed_secrets = models.TextField(default="")

    class Meta:
        ordering = ["host"]

    @property
    def secrets(self) -> dict[str, str]:
        return unseal(self.sealed_secrets)


class WeakIsolationConsent(models.Model):
    """While one exists, scripts run even on a system without seccomp."""

    given_by = models.CharField(max_length=200)
    given_at = models.DateTimeField(auto_now_add=True)
