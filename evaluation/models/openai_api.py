"""Chat Completions, which local and third-party servers speak too."""

from collections.abc import Sequence

import openai
from openai.types.chat import ChatCompletionContentPartParam
from pydantic import BaseModel

from evaluation.models.endpoints import Endpoint
from evaluation.models.messages import Answer, Image, NoAnswer, Part

StatusError = openai.APIStatusError
Unreachable = openai.APIConnectionError


def connect(endpoint: Endpoint, retries: int) -> openai.OpenAI:
    client = openai.OpenAI(
        api_key=endpoint.api_key or "none",
        base_url=endpoint.base_url,
        timeout=endpoint.timeout_seconds,
        max_retries=retries,
        http_client=openai.DefaultHttpxClient(trust_env=False, follow_redirects=False),
    )
    # The SDK fills these from OPENAI_* variables and has no switch to stop it.
    client.admin_api_key = client.organization = client.project = client.webhook_secret = None
    client._custom_headers = {}
    return client


def complete(
    client: openai.OpenAI, model: str, system: str, parts: Sequence[Part], answer_type: type[BaseModel]
) -> Answer[str]:
    schema = openai.pydantic_function_tool(answer_type)["function"]["parameters"]
    completion = client.chat.completions.create(
        model=model,
        messages=[
            {"role": "system", "content": system},
            {"role": "user", "content": [content(part) for part in parts]},
        ],
        response_format={"type": "json_schema", "json_schema": {"name": "answer", "schema": schema, "strict": True}},
    )
    choice, usage = completion.choices[0], completion.usage
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise NoAnswer("it refused")
    if choice.finish_reason == "length":
        raise NoAnswer("it was cut off")
    tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
    return Answer(choice.message.content or "", model, *tokens)


def content(part: Part) -> ChatCompletionContentPartParam:
    if isinstance(part, Image):
        return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{part.base64}"}}
    return {"type": "text", "text": part}
