"""A bot that is reached with headers: plain ones in its settings, secret ones in its secrets."""

from collections.abc import Mapping

from pydantic import field_validator

from studio.bots.spec import BotSpec
from studio.lib.endpoints import HeaderName, HeaderValue, Secrets, names_a_credential, read_variable
from studio.lib.spec import Name


class BotWithHeaders(BotSpec):
    headers: dict[HeaderName, HeaderValue] = {}
    # The variables that hold secret headers.
    headers_env: dict[HeaderName, Name] = {}

    @field_validator("headers")
    @classmethod
    def _hold_no_credential(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if names_a_credential(name) and not cls.is_filled_in_later(value):
                raise ValueError(f"{name} looks like a credential. Make it a secret header (in a file: headers_env).")
        return headers

    @classmethod
    def is_filled_in_later(cls, header_value: str) -> bool:
        return False

    @property
    def secret_variables(self) -> dict[str, str]:
        """The environment variable for each secret, by the secret's place."""
        return {f"header:{header}": variable for header, variable in self.headers_env.items()}

    def secrets_from(self, environment: Mapping[str, str]) -> Secrets:
        owner = f"The bot {self.name}"
        return {place: read_variable(environment, variable, owner) for place, variable in self.secret_variables.items()}
