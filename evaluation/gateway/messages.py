"""Anthropic's Messages."""

from collections.abc import Iterator
from typing import Any

from evaluation.gateway.exchange import Json, Message, Outcome, Reply, pieces, table, tables, text, tool_call
from evaluation.prices import Usage


def heard(request: Json) -> Iterator[Message | Outcome]:
    yield Message("system", pieces(request.get("system")))
    for message in tables(request.get("messages")):
        if (role := message.get("role")) == "assistant":
            continue
        content = message.get("content")
        results = [block for block in tables(content) if block.get("type") == "tool_result"]
        for block in results:
            yield Outcome(text(block.get("tool_use_id")), pieces(block.get("content")), block.get("is_error") is True)
        rest = [block for block in tables(content) if block.get("type") != "tool_result"] if results else content
        yield Message("user" if role == "user" else "system", pieces(rest))


def whole(reply: Json) -> Reply:
    blocks = tables(reply.get("content"))
    calls = (block for block in blocks if text(block.get("type")).endswith("tool_use"))
    return Reply(
        text="".join(text(block.get("text")) for block in blocks),
        reasoning="".join(text(block.get("thinking")) for block in blocks),
        calls=tuple(
            tool_call(call.get("id"), call.get("name"), call.get("partial_json") or call.get("input")) for call in calls
        ),
        usage=Usage.from_anthropic(reply.get("usage")),
    )


def streamed(events: list[Json]) -> Reply:
    blocks: dict[str, dict[str, Any]] = {}
    counts: dict[str, Any] = {}
    for event in events:
        # The counts are running totals, and a later event leaves out or nulls those that it does not revise.
        reported = table(event.get("usage") or table(event.get("message")).get("usage"))
        counts |= {name: count for name, count in reported.items() if count}
        block = blocks.setdefault(str(event.get("index")), {})
        block |= table(event.get("content_block"))
        for key in ("text", "thinking", "partial_json"):
            block[key] = text(block.get(key)) + text(table(event.get("delta")).get(key))
    finished = any(event.get("type") == "message_delta" for event in events)
    return whole({"content": list(blocks.values()), "usage": counts if finished else None})
