"""Chat Completions, as OpenAI, Azure, Ollama, vLLM and llama.cpp speak it."""

import re
from typing import Any, ClassVar, Literal
from urllib.parse import parse_qs, quote, urlsplit, urlunsplit

from agents.providers.questions import Question
from agents.providers.spec import ProviderSpec
from agents.providers.wire import Body, Completion, Ending, Wire, encode, text_of, token_count
from studio.lib.endpoints import Secrets, secret_headers, with_secret_query
from studio.lib.http import Http, Response

_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com", ".openai.azure.us")
_SCHEMA_COMPLAINT = re.compile(r"response_format|json_schema|structured output", re.IGNORECASE)
_UNKNOWN_PARAMETER = re.compile(r"unsupported|not supported|unrecognized|unknown|not permitted|extra", re.IGNORECASE)
_ENDINGS = {
    **dict.fromkeys(["", "stop", "eos", "eos_token", "end_turn", "stop_sequence"], Ending.FINISHED),
    "length": Ending.TOKEN_LIMIT,
    "model_length": Ending.CONTEXT_FULL,
    "content_filter": Ending.REFUSED,
}


class OpenAIProvider(ProviderSpec):
    key: ClassVar[str] = "openai"
    label: ClassVar[str] = "OpenAI-compatible"
    summary = "OpenAI, Azure, Ollama, vLLM, llama.cpp and others that speak the same API."
    hosted_url: ClassVar[str] = "https://api.openai.com/v1"

    kind: Literal["openai"]

    def wire(self, secrets: Secrets, http: Http) -> Wire:
        return _OpenAIWire(self, secrets, http)

    @property
    def is_azure(self) -> bool:
        parts = urlsplit(self.address)
        return "api-version" in parse_qs(parts.query) or (parts.hostname or "").endswith(_AZURE_HOSTS)

    def chat_url(self, model: str) -> str:
        """The address may be a bare host, a base URL or the whole URL."""
        parts = urlsplit(self.address)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        if self.is_azure and "api-version" in parse_qs(parts.query):
            base, deployments, _ = (path or "/openai").partition("/deployments/")
            # Azure goes by the deployment in the path, and ignores the model in the body.
            if base.endswith("/openai") and (not deployments or model != self.model):
                path = f"{base}/deployments/{quote(model, safe='')}"
        elif not parts.path.strip("/"):
            path = "/openai/v1" if self.is_azure else "/v1"
        return urlunsplit(parts._replace(path=f"{path}/chat/completions", fragment=""))


class _OpenAIWire(Wire):
    def __init__(self, spec: OpenAIProvider, secrets: Secrets, http: Http) -> None:
        self._spec = spec
        self._secrets = secrets
        self._http = http
        self._headers = {"Content-Type": "application/json", **secret_headers(secrets)}
        if key := secrets.get("api_key"):
            if spec.is_azure or "authorization" in map(str.lower, self._headers):
                self._headers["api-key"] = key
            else:
                self._headers["Authorization"] = f"Bearer {key}"
        # OpenAI's newer models refuse max_tokens, while Ollama ignores max_completion_tokens without a word.
        self._limit_names = ["max_tokens", "max_completion_tokens"]
        if spec.is_hosted or spec.is_azure:
            self._limit_names.reverse()
        self._refused: set[tuple[str, str]] = set()
        self._urls: dict[str, str] = {}

    def body(self, question: Question, model: str) -> Body:
        usual, other = self._limit_names
        messages = [{"role": "system", "content": question.system}] if question.system else []
        body: Body = {
            "model": model,
            "messages": [*messages, {"role": "user", "content": question.prompt}],
            other if (model, usual) in self._refused else usual: self._spec.max_tokens,
        }
        if question.temperature is not None:
            body["temperature"] = question.temperature
        if question.schema is not None and (model, "response_format") not in self._refused:
            schema = {"name": "answer", "strict": True, "schema": question.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def adapt(self, body: Body, complaint: str) -> bool:
        usual = self._limit_names[0]
        if usual in body and usual in complaint and _UNKNOWN_PARAMETER.search(complaint):
            self._refused.add((body["model"], usual))
        elif "response_format" in body and _SCHEMA_COMPLAINT.search(complaint):
            self._refused.add((body["model"], "response_format"))
        else:
            return False
        return True

    async def send(self, body: Body) -> Response:
        model = body["model"]
        if model not in self._urls:
            self._urls[model] = with_secret_query(self._spec.chat_url(model), self._secrets)
        return await self._http.fetch(
            "POST", self._urls[model], headers=self._headers, body=encode(body), timeout=self._spec.timeout
        )

    def read(self, data: Any) -> Completion:
        choice = data["choices"][0]
        content = choice["message"].get("content") or ""
        refusal = choice["message"].get("refusal")
        reason = str(choice.get("finish_reason") or "")
        return Completion(
            text=content if isinstance(content, str) else text_of(content),
            ending=Ending.REFUSED if refusal else _ENDINGS.get(reason.lower(), Ending.OTHER),
            reason=str(refusal or reason),
            model=str(data.get("model") or ""),
            input_tokens=token_count(data.get("usage"), "prompt_tokens"),
            output_tokens=token_count(data.get("usage"), "completion_tokens"),
        )
