"""The settings that every model provider has."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import Field

from agents.providers.wire import Wire
from studio.lib.endpoints import Endpoint, Secrets, Url, origin, read_variable
from studio.lib.http import Http
from studio.lib.spec import AS_VALUE, Concurrency, Name, Seconds

# Dollars for a million tokens.
Price = Annotated[float | None, Field(ge=0, le=1e6, strict=True), AS_VALUE]


class ProviderSpec(Endpoint):
    hosted_url: ClassVar[str]

    url: Url | None = None
    model: Name
    api_key_env: Name | None = None
    concurrency: Concurrency = 8
    timeout: Seconds = 120
    # A reasoning model's thoughts count against this too.
    max_tokens: Annotated[int, Field(ge=1, le=1_000_000, strict=True), AS_VALUE] = 4096
    input_price: Price = None
    output_price: Price = None

    def is_priced(self, model: str | None) -> bool:
        """The prices are those of its own model, and not of another that a judge names."""
        return model in (None, self.model) and self.input_price is not None and self.output_price is not None

    def cost(self, model: str | None, input_tokens: int, output_tokens: int) -> float | None:
        if not self.is_priced(model):
            return None
        return (input_tokens * (self.input_price or 0) + output_tokens * (self.output_price or 0)) / 1e6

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
