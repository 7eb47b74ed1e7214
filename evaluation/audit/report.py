"""What an audit gives back. Its messages may hold expected values, so it is not for agent developers."""

from enum import StrEnum
from typing import Literal

from pydantic import computed_field

from evaluation.results import Value

Severity = Literal["warn", "block"]


class Code(StrEnum):
    GOOD_FAILS = "good-fails"
    NO_GOOD_EXAMPLE = "no-good-example"
    FAKE_SCORES = "fake-scores"
    REFERENCE_LEAK = "reference-leak"
    GRADER_CRASHES = "grader-crashes"
    NOT_REPEATABLE = "not-repeatable"
    CHECK_CANNOT_FAIL = "check-cannot-fail"
    FORMAT_FRAGILE = "format-fragile"
    UNSTATED_REQUIREMENT = "unstated-requirement"
    TOLERANCE_TOO_TIGHT = "tolerance-too-tight"
    GUESSABLE = "guessable"


class Finding(Value):
    """A flaw in a task. `tried` and `score` are set where a trial showed it, `variant` where the task has several."""

    code: Code
    severity: Severity
    message: str
    advice: str
    tried: str = ""
    score: float | None = None
    variant: str = ""


class Kind(StrEnum):
    """What a trial's output is, and so what it ought to score."""

    GOOD = "good"  # known to be right: 1
    REWRITE = "rewrite"  # the same answer in another form: 1
    NEAR = "near"  # off by less than the tolerance: 1
    DAMAGE = "damage"  # a small fault: may be below 1, and for each check some must be
    EMPTY = "empty"  # 0
    CORRUPT = "corrupt"  # a low score, and no crash
    FAKE = "fake"  # made without doing the work: a low score
    BAD = "bad"  # known to be wrong: below 1


class Trial(Value):
    """One output put through the grader. `score` is None where the grader failed."""

    kind: Kind
    tried: str
    score: float | None
    reason: str
    variant: str = ""


class Report(Value):
    findings: tuple[Finding, ...] = ()
    untested: tuple[str, ...] = ()
    trials: tuple[Trial, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Literal["pass", "warn", "block"]:
        if any(finding.severity == "block" for finding in self.findings):
            return "block"
        return "warn" if self.findings else "pass"
