"""A conversation with tools, in the words of Anthropic's Messages API."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from evaluation.models.anthropic_api import content
from evaluation.models.conversation import Call, Conversation, Exchange, Json, Reply, Returned, with_distinct_ids
from evaluation.models.messages import Image
from evaluation.prices import Usage

PATH = "/v1/messages"


def request(conversation: Conversation, reply_tokens: int, effort: str) -> Json:
    tools = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
        for tool in conversation.tools
    ]
    body: dict[str, Any] = {
        "max_tokens": reply_tokens,
        "system": conversation.system,
        "messages": [
            {"role": "user", "content": conversation.opening},
            *(message for exchange in conversation.exchanges for message in _messages(exchange)),
        ],
    }
    if tools:  # without them nothing follows that could be read from the cache
        body |= {"tools": tools, "cache_control": {"type": "ephemeral"}}
    return body | ({"output_config": {"effort": effort}} if effort else {})


def _messages(exchange: Exchange) -> Iterator[Json]:
    """The API refuses an empty message, and a block of text that is blank."""
    reply = exchange.reply
    said = [content(reply.text)] if reply.text.strip() else []
    calls = [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments} for call in reply.calls]
    if said or calls:
        yield {"role": "assistant", "content": [*reply.thinking, *said, *calls]}
    yield {"role": "user", "content": [_result(*pair) for pair in exchange.pairs()] or exchange.note}


def _result(call: Call, returned: Returned) -> Json:
    images = [content(part) for part in returned.parts if isinstance(part, Image)]
    blocks = [content(returned.text), *images] if images else returned.text
    return {"type": "tool_result", "tool_use_id": call.id, "content": blocks, "is_error": returned.is_error}


class _Block(BaseModel):
    type: str
    text: str | None = None
    thinking: str | None = None
    signature: str | None = None
    data: Any = None
    id: str | None = None
    name: str | None = None
    input: Any = None


class _Message(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    usage: Any = None


def read(body: Any) -> Reply:
    """Raises ValueError for what is not a message."""
    message = _Message.model_validate(body)
    blocks = message.content
    calls = (Call.read(block.id, block.name, block.input) for block in blocks if block.type == "tool_use")
    return Reply(
        text="\n".join(block.text for block in blocks if block.text),
        calls=with_distinct_ids(calls),
        reasoning="\n".join(block.thinking for block in blocks if block.thinking),
        usage=Usage.from_anthropic(message.usage),
        cut_off=message.stop_reason in ("max_tokens", "model_context_window_exceeded"),
        thinking=tuple(block.model_dump(exclude_none=True) for block in blocks if block.type.endswith("thinking")),
    )
