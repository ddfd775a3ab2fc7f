"""The settings that every model provider has."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import Field

from agents.providers.wire import Wire
from studio.lib.endpoints import Endpoint, Secrets, Url, origin, read_variable
from studio.lib.http import Http
from studio.lib.spec import AS_VALUE, Concurrency, Name, Seconds


class ProviderSpec(Endpoint):
    hosted_url: ClassVar[str]

    url: Url | None = None
    model: Name
    api_key_env: Name | None = None
    concurrency: Concurrency = 8
    timeout: Seconds = 120
    # A reasoning model's thoughts count against this too.
    max_tokens: Annotated[int, Field(ge=1, le=1_000_000, strict=True), AS_VALUE] = 4096

    @property
    def address(self) -> str:
        return self.url or self.hosted_url

    @property
    def is_hosted(self) -> bool:
        return origin(self.address) == origin(self.hosted_url)

    def secrets_from(self, environment: Mapping[str, str]) -> Secrets:
        if self.api_key_env is None:
            return {}
        return {"api_key": read_variable(environment, self.api_key_env, f"The provider “{self.name}”")}

    @abstractmethod
    def wire(self, secrets: Secrets, http: Http) -> Wire: ...
