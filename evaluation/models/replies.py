"""The body of a model's reply as one JSON object, whether it was sent whole or streamed."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from evaluation.models.loose_json import Json, parsed, table, text
from evaluation.models.provider_errors import ProviderError

GROWING = ("text", "thinking", "signature", "partial_json")


def read_body(body: bytes) -> Json:
    """Raises ProviderError if it reports one, and ValueError if it is no whole reply.

    Only Anthropic's API is asked for a stream, and a compatible server may send the whole message all the same.
    """
    whole = body.lstrip().startswith(b"{")
    events = [json.loads(body)] if whole else list(filter(None, map(event_in, body.splitlines())))
    if error := next(filter(None, map(ProviderError.inside, events)), None):
        raise error
    reply = events[0] if whole else _finished(streamed_message(events))
    # JSON may spell half of a surrogate pair, which could not be sent back or stored.
    return table(json.loads(json.dumps(reply, ensure_ascii=False).encode(errors="replace")))


def event_in(line: bytes) -> Json | None:
    """The event in one line of a stream of server-sent events."""
    return parsed(line.removeprefix(b"data:")) if line.startswith(b"data:") else None


def streamed_message(events: Iterable[Json]) -> Json:
    """Anthropic's message, with a tool's `input` still as JSON text. It has `usage` only if it came to its end."""
    blocks: dict[str, dict[str, Any]] = {}
    pieces: dict[tuple[str, str], list[str]] = defaultdict(list)
    counts: dict[str, Any] = {}
    ending: Json = {}
    for event in events:
        # The counts are running totals, and a later event leaves out or nulls those that it does not revise.
        reported = table(event.get("usage") or table(event.get("message")).get("usage"))
        counts |= {name: count for name, count in reported.items() if count}
        index, delta = str(event.get("index")), table(event.get("delta"))
        if event.get("type") == "message_delta":
            ending = {"stop_reason": delta.get("stop_reason") or ending.get("stop_reason"), "usage": counts}
        elif "content_block" in event:
            blocks[index] = dict(table(event["content_block"]))
        for key in GROWING:
            if piece := text(delta.get(key)):
                pieces[index, key].append(piece)
    for (index, key), parts in pieces.items():
        block = blocks.setdefault(index, {})
        start = text(block.get(key)) if key in ("text", "thinking") else ""
        block["input" if key == "partial_json" else key] = start + "".join(parts)
    return {"content": list(blocks.values()), **ending}


def _finished(message: Json) -> Json:
    if "usage" not in message:
        raise ValueError("the stream ended before the message did")
    return message
