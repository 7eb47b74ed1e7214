"""Reading JSON from a server or a harness, which may have any shape."""

import json
from collections.abc import Mapping
from typing import Any

Json = Mapping[str, Any]


def table(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def parsed(source: str | bytes) -> Json | None:
    """A JSON object. NaN and its like, which Python would take for JSON, become null."""
    try:
        value = json.loads(source, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
