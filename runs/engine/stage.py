"""Turns a plan into live clients."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from agents.providers import Model
from agents.sandbox import AllowedHosts
from agents.toolkit import Toolkit
from runs.engine.plan import Plan
from studio.bots.line import BotClient
from studio.lib.endpoints import secret_headers
from studio.lib.http import Http
from studio.lib.limits import Limiter
from studio.lib.masking import Masker


@dataclass
class Stage:
    plan: Plan
    toolkit: Toolkit
    client: BotClient | None

    @property
    def masker(self) -> Masker:
        return self.toolkit.masker

    @property
    def bot(self) -> BotClient:
        assert self.client is not None
        return self.client


@asynccontextmanager
async def open_stage(plan: Plan, limiter: Limiter, *, urgent: bool = False) -> AsyncIterator[Stage]:
    http, secrets = Http(), plan.credentials
    masker = secrets.masker()
    models = {
        spec.name: Model(
            spec,
            secrets.providers.get(spec.name, {}),
            http=http,
            gate=limiter.gate(f"provider:{spec.name}", spec.concurrency, urgent=urgent),
            masker=masker,
        )
        for spec in plan.providers
    }
    hosts = AllowedHosts({host: secret_headers(found) for host, found in secrets.hosts.items()}, http, masker)
    toolkit = Toolkit(masker, models, plan.default_provider, plan.agents, hosts, plan.allow_weak_isolation)
    client = None
    if plan.bot:
        gate = limiter.gate(f"bot:{plan.bot.name}", plan.bot.concurrency, urgent=urgent)
        client = BotClient(plan.bot, secrets.bot, http, gate, masker)
    try:
        for model in models.values():
            model.warm_up()
        yield Stage(plan, toolkit, client)
    finally:
        for model in models.values():
            await model.close()
        await http.close()
