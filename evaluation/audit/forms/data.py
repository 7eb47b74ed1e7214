"""JSON of any shape."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, Self

from evaluation.audit.attempts import Edit
from evaluation.audit.forms.form import Form
from evaluation.audit.forms.texts import decoy
from evaluation.audit.report import Kind
from evaluation.errors import UnreadableFile
from evaluation.readers.text import read_text


@dataclass(frozen=True)
class JsonForm(Form):
    @cached_property
    def content(self) -> Any:
        try:
            return json.loads(read_text(self.path))
        except (ValueError, RecursionError) as error:
            raise UnreadableFile(f"{self.name} is not valid JSON.") from error

    def is_copied_in(self, other: Self) -> bool:
        return bool(self.content == other.content)

    def placeholders(self) -> Iterator[Edit]:
        yield self.fake("with no values", b"[]" if isinstance(self.content, list) else b"{}")

    def damage(self) -> Iterator[Edit]:
        yield self.edit(Kind.DAMAGE, "with other values", self._with_leaves(_other))

    def fakes(self) -> Iterator[Edit]:
        yield self.fake("with every value zero or empty", self._with_leaves(lambda leaf: type(leaf)()))

    def not_numbers(self) -> Iterator[Edit]:
        content = self._with_leaves(lambda leaf: nan if type(leaf) in (int, float) else type(leaf)())
        if b"NaN" in content:
            yield self.fake("with every number NaN", content)

    def layout_rewrites(self) -> Iterator[Edit]:
        yield self.edit(Kind.REWRITE, "indented another way", json.dumps(self.content, indent=3).encode())

    def _with_leaves(self, change: Callable[[Any], Any]) -> bytes:
        def changed(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: changed(inner) for key, inner in value.items()}
            return list(map(changed, value)) if isinstance(value, list) else change(value)

        return json.dumps(changed(self.content)).encode()


def _other(leaf: Any) -> Any:
    if isinstance(leaf, str):
        return decoy(leaf, 1)
    return not leaf if leaf is None or isinstance(leaf, bool) else leaf + abs(leaf) + 1
