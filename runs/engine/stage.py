"""Turns a plan into live clients."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from agents.judging import VerdictStore
from agents.providers import Model, Spending
from agents.sandbox import AllowedHosts
from agents.toolkit import Toolkit
from runs.engine.plan import Plan
from studio.bots.line import BotClient
from studio.lib.conversation import fingerprint
from studio.lib.endpoints import Endpoint, Secrets, secret_headers
from studio.lib.http import Http, Route
from studio.lib.limits import Gate, Limiter
from studio.lib.masking import Masker


@dataclass
class Stage:
    plan: Plan
    toolkit: Toolkit
    client: BotClient | None
    spending: Spending

    @property
    def masker(self) -> Masker:
        return self.toolkit.masker

    @property
    def bot(self) -> BotClient:
        assert self.client is not None
        return self.client


@asynccontextmanager
async def open_stage(
    plan: Plan, limiter: Limiter, *, urgent: bool = False, verdicts: VerdictStore | None = None
) -> AsyncIterator[Stage]:
    secrets = plan.credentials
    masker = secrets.masker()
    spending = Spending(plan.options.max_calls, plan.options.max_cost)
    routes = {Route(): Http()}

    def http_for(spec: Endpoint, its_secrets: Secrets) -> Http:
        route = spec.route(its_secrets)
        return routes.setdefault(route, Http(route))

    def gate_for(what: str, spec: Endpoint) -> Gate:
        key = fingerprint([what, spec.name, spec.address])
        return limiter.gate(key, spec.concurrency, per_minute=spec.requests_per_minute, urgent=urgent)

    models = {
        spec.name: Model(
            spec,
            secrets.providers.get(spec.name, {}),
            http=http_for(spec, secrets.providers.get(spec.name, {})),
            gate=gate_for("provider", spec),
            masker=masker,
            spending=spending,
        )
        for spec in plan.providers
    }
    hosts = AllowedHosts(
        {host: secret_headers(found) for host, found in secrets.hosts.items()}, routes[Route()], masker
    )
    toolkit = Toolkit(masker, models, plan.default_provider, plan.agents, hosts, plan.allow_weak_isolation)
    toolkit.verdicts, toolkit.reuse = verdicts, plan.options.reuse
    client = None
    if plan.bot:
        client = BotClient(plan.bot, secrets.bot, http_for(plan.bot, secrets.bot), gate_for("bot", plan.bot), masker)
    try:
        for model in models.values():
            model.warm_up()
        yield Stage(plan, toolkit, client, spending)
    finally:
        for model in models.values():
            await model.close()
        for http in routes.values():
            await http.close()
