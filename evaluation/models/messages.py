"""What goes to a model and what comes back, whoever provides it."""

import base64
import hashlib
from dataclasses import dataclass
from typing import Generic, TypeVar

Value = TypeVar("Value")


@dataclass(frozen=True)
class Image:
    png: bytes

    @property
    def base64(self) -> str:
        return base64.b64encode(self.png).decode()


Part = str | Image


@dataclass(frozen=True)
class Answer(Generic[Value]):
    value: Value
    model: str
    input_tokens: int
    output_tokens: int


class NoAnswer(Exception):
    """The provider replied, but the model refused or was cut off."""


def digest(part: Part) -> str:
    return hashlib.sha256(part.png if isinstance(part, Image) else part.encode(errors="replace")).hexdigest()


def fenced(text: str) -> str:
    """Untrusted text between two marks made from its own digest, which it therefore cannot contain."""
    mark = f"data-{digest(text)[:32]}"
    return f"<{mark}>\n{text}\n</{mark}>"
