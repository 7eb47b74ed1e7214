"""Get a model's next reply in a conversation. One try a call: whether to wait and try again is the caller's choice."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any

from evaluation.errors import GraderFailure
from evaluation.models.client import rejection
from evaluation.models.conversation import Conversation, Reply
from evaluation.models.endpoints import Endpoint

PASSING_STATUSES = {408, 409, 429}
TOO_LONG = re.compile(
    r"context.(length|size|window|limit)|prompt is too long|too many (input )?tokens|maximum (model|prompt) length"
    r"|(input|prompt) token count",
    re.IGNORECASE,
)


class Outage(GraderFailure):
    """A failure that may pass. `pause` is how many seconds the server asked to be left alone."""

    def __init__(self, message: str, pause: float | None = None) -> None:
        super().__init__(message)
        self.pause = pause


class TooLong(GraderFailure):
    """The conversation does not fit the model's window."""


class Chat:
    def __init__(self, endpoint: Endpoint, effort: str) -> None:
        self.endpoint, self._effort = endpoint, effort
        self._api = import_module(f"evaluation.models.{endpoint.provider}_api")
        self._wording = import_module(f"evaluation.models.{endpoint.provider}_chat")
        self._client = self._api.connect(endpoint, retries=0)

    def reply(self, conversation: Conversation, reply_tokens: int) -> Reply:
        body = {"model": self.endpoint.model, **self._wording.request(conversation, reply_tokens, self._effort)}
        try:
            # Not `create`, which walks through every old message on each call and trusts the shape of the reply.
            answer = self._client.post(self._wording.PATH, body=body, cast_to=bytes)
        except self._api.StatusError as error:
            raise self._refusal(error.status_code, error.response.text, error.response.headers) from None
        except self._api.Unreachable as error:
            raise Outage(f"{self.endpoint.name} could not be reached: {error}") from None
        try:
            return self._wording.read(_parsed(answer))
        except ValueError:
            said = self.endpoint.without_key(answer.decode(errors="replace"))[:200]
            raise Outage(
                f"The reply for {self.endpoint.name} is not one of the {self.endpoint.provider} API: {said!r}. "
                f"Check {self.endpoint.provider.setting('BASE_URL')}."
            ) from None

    def close(self) -> None:
        self._client.close()

    def _refusal(self, status: int, message: str, headers: Mapping[str, str]) -> GraderFailure:
        failure = rejection(self.endpoint, status, message)
        if status == 413 or (status not in PASSING_STATUSES and TOO_LONG.search(message)):
            return TooLong(str(failure))
        return Outage(str(failure), _pause(headers)) if status in PASSING_STATUSES or status >= 500 else failure


def _parsed(answer: bytes) -> Any:
    """JSON may spell half of a surrogate pair, which could not be sent back or stored."""
    return json.loads(json.dumps(json.loads(answer), ensure_ascii=False).encode(errors="replace"))


def _pause(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit)
    return None
