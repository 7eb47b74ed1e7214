"""Anthropic's Messages API."""

from collections.abc import Sequence

import anthropic
from anthropic.types import ImageBlockParam, TextBlockParam
from pydantic import BaseModel

from evaluation.models.endpoints import Endpoint
from evaluation.models.messages import Answer, Image, NoAnswer, Part

StatusError = anthropic.APIStatusError
Unreachable = anthropic.APIConnectionError

MAX_ANSWER_TOKENS = 8192


def connect(endpoint: Endpoint, retries: int) -> anthropic.Anthropic:
    client = anthropic.Anthropic(
        api_key=endpoint.api_key or "none",  # with any key given, the SDK looks for no token, profile or config file
        webhook_key="",
        base_url=endpoint.base_url,
        timeout=endpoint.timeout_seconds,
        max_retries=retries,
        open_telemetry=False,
        http_client=anthropic.DefaultHttpxClient(trust_env=False, follow_redirects=False),
    )
    client._custom_headers = {}  # the SDK fills them from ANTHROPIC_CUSTOM_HEADERS and has no switch to stop it
    return client


def complete(
    client: anthropic.Anthropic, model: str, system: str, parts: Sequence[Part], answer_type: type[BaseModel]
) -> Answer[str]:
    message = client.messages.create(
        model=model,
        max_tokens=MAX_ANSWER_TOKENS,
        system=system,
        messages=[{"role": "user", "content": [content(part) for part in parts]}],
        output_config={"format": {"type": "json_schema", "schema": anthropic.transform_schema(answer_type)}},
    )
    if message.stop_reason == "refusal":
        raise NoAnswer("it refused")
    if message.stop_reason != "end_turn":
        raise NoAnswer(f"it was cut off ({message.stop_reason})")
    text = "".join(block.text for block in message.content if block.type == "text")
    return Answer(text, model, message.usage.input_tokens, message.usage.output_tokens)


def content(part: Part) -> TextBlockParam | ImageBlockParam:
    if isinstance(part, Image):
        return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": part.base64}}
    return {"type": "text", "text": part}
