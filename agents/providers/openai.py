"""Chat Completions, as OpenAI, Azure, Ollama, vLLM and llama.cpp speak it."""

import re
from typing import Any, ClassVar, Literal

from agents.providers.questions import Question
from agents.providers.spec import ProviderSpec
from agents.providers.wire import Body, Completion, Wire, encode, token_count
from studio.lib.endpoints import Secrets, secret_headers, with_secret_query
from studio.lib.http import Http, Response
from studio.lib.model_apis import OPENAI_ENDINGS, OPENAI_URL, Ending, chat_url, is_azure, text_of

_SCHEMA_COMPLAINT = re.compile(r"response_format|json_schema|structured output", re.IGNORECASE)
_UNKNOWN_PARAMETER = re.compile(r"unsupported|not supported|unrecognized|unknown|not permitted|extra", re.IGNORECASE)


class OpenAIProvider(ProviderSpec):
    key: ClassVar[str] = "openai"
    label: ClassVar[str] = "OpenAI-compatible"
    summary = "OpenAI, Azure, Ollama, vLLM, llama.cpp and others that speak the same API."
    hosted_url: ClassVar[str] = OPENAI_URL

    kind: Literal["openai"]

    def wire(self, secrets: Secrets, http: Http) -> Wire:
        return _OpenAIWire(self, secrets, http)


class _OpenAIWire(Wire):
    def __init__(self, spec: OpenAIProvider, secrets: Secrets, http: Http) -> None:
        self._spec = spec
        self._secrets = secrets
        self._http = http
        self._headers = {"Content-Type": "application/json", **secret_headers(secrets)}
        if key := secrets.get("api_key"):
            if is_azure(spec.address) or "authorization" in map(str.lower, self._headers):
                self._headers["api-key"] = key
            else:
                self._headers["Authorization"] = f"Bearer {key}"
        # OpenAI's newer models refuse max_tokens, while Ollama ignores max_completion_tokens without a word.
        self._limit_names = ["max_tokens", "max_completion_tokens"]
        if spec.is_hosted or is_azure(spec.address):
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
            url = chat_url(self._spec.address, model, is_usual_model=model == self._spec.model)
            self._urls[model] = with_secret_query(url, self._secrets)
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
            ending=Ending.REFUSED if refusal else OPENAI_ENDINGS.get(reason.lower(), Ending.OTHER),
            reason=str(refusal or reason),
            model=str(data.get("model") or ""),
            input_tokens=token_count(data.get("usage"), "prompt_tokens"),
            output_tokens=token_count(data.get("usage"), "completion_tokens"),
        )
