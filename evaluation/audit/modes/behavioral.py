import json
from collections.abc import Iterator
from functools import cached_property
from math import prod
from typing import Any

from evaluation.audit.modes.mode import Secret, secret_file
from evaluation.audit.modes.script import ScriptAudit
from evaluation.audit.report import Finding
from evaluation.audit.values import Expected, too_tight
from evaluation.readers.numbers import read_number
from evaluation.readers.text import read_text
from evaluation.scoring.behavioral import BehavioralCheck


class Audit(ScriptAudit[BehavioralCheck]):
    """A prompt may well describe the state to reach, so values in it give nothing away."""

    def secrets(self) -> Iterator[Secret]:
        name = self.check.reference
        yield secret_file(f"reference/{name}", self.subject.variant.reference_file(name))

    def tolerance_findings(self) -> Iterator[Finding]:
        return too_tight(self._expected)

    def chance(self) -> float:
        return prod(value.chance(self.subject.prompt) for value in self._expected) if len(self._expected) < 10 else 0

    @cached_property
    def _expected(self) -> list[Expected]:
        text = read_text(self.subject.variant.reference_file(self.check.reference))
        return list(self._leaves(json.loads(text, parse_float=_Printed, parse_int=_Printed), "the state"))

    def _leaves(self, value: Any, key: str) -> Iterator[Expected]:
        if isinstance(value, dict | list):
            for name, inner in value.items() if isinstance(value, dict) else ((key, inner) for inner in value):
                yield from self._leaves(inner, name)
        else:
            number = read_number(value) if isinstance(value, _Printed) else None
            yield Expected(f"In {self.check.reference}, {key}", str(value), number, self.check.abs, self.check.rel)


class _Printed(str):
    """A number with the digits that the file gives it."""
