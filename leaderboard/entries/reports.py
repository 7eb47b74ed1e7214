"""How far a submission is, and what became of each task. Nothing here gives an expected value away."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import models

from evaluation.results import PASS_MARK, Result
from leaderboard.entries.grading import first_gradings
from leaderboard.entries.inspection import Findings, Found
from leaderboard.models import Grade, Listing, Submission

OUR_FAILURE = (
    "Our side failed, which is not your agent's fault and costs you no submission. "
    "We try again, and an operator steps in if that does not help."
)


class Stage(models.TextChoices):
    READING = "reading", "Being read"
    CHECKED = "checked", "Checked, not submitted"
    REFUSED = "refused", "Refused"
    DUPLICATE = "duplicate", "Already submitted"
    GRADING = "grading", "Being graded"
    DELAYED = "delayed", "Delayed on our side"
    GRADED = "graded", "Graded"


class Outcome(models.TextChoices):
    NO_OUTPUT = "no-output", "No output"
    READY = "ready", "Ready"
    FAULTY = "faulty", "Has faults"
    WAITING = "waiting", "Waiting"
    DELAYED = "delayed", "Delayed"
    PASSED = "passed", "Passed"
    FAILED = "failed", "Did not pass"


@dataclass(frozen=True)
class Progress:
    stage: Stage
    done: int = 0
    total: int = 0

    @property
    def is_over(self) -> bool:
        return self.stage not in (Stage.READING, Stage.GRADING, Stage.DELAYED)


@dataclass(frozen=True)
class PublicCheck:
    name: str
    gate: bool
    score: float
    passed: bool
    reason: str


@dataclass(frozen=True)
class TaskReport:
    found: Found
    outcome: Outcome
    reason: str
    grade: Grade | None = None
    checks: Sequence[PublicCheck] = ()
    regrade: Grade | None = None  # the latest, once a release lists the corrected task


def progress_of(submission: Submission) -> Progress:
    if submission.status == Submission.Status.READING and (job := submission.job):
        return Progress(Stage.DELAYED if job.error else Stage.READING, job.steps_done, job.steps)
    if submission.status != Submission.Status.ACCEPTED:
        return Progress(Stage(submission.status))
    failed = list(first_gradings().filter(attempt__submission=submission).values_list("failed", flat=True))
    stage = Stage.GRADED if not failed else Stage.DELAYED if all(failed) else Stage.GRADING
    total = submission.attempts.count()
    return Progress(stage, total - len(failed), total)


def passes_of(submission: Submission) -> int:
    first = Grade.objects.filter(attempt__submission=submission, version=models.F("attempt__variant__version"))
    return first.filter(score__gte=PASS_MARK).count()


def findings_of(submission: Submission) -> Findings:
    return Findings.model_validate(submission.findings or {})


def task_reports(submission: Submission, variants: Sequence[Found]) -> list[TaskReport]:
    asked = {"attempt__submission": submission, "attempt__variant__in": [each.variant_id for each in variants]}
    owed = dict(first_gradings().filter(**asked).values_list("attempt__variant", "failed"))
    grades: dict[int, list[Grade]] = {}
    listed = Grade.objects.filter(models.Exists(Listing.objects.filter(version=models.OuterRef("version"))), **asked)
    for grade in listed.select_related("attempt").order_by("version__number"):
        grades.setdefault(grade.attempt.variant_id, []).append(grade)
    return [_report(each, owed.get(each.variant_id), grades.get(each.variant_id, [])) for each in variants]


def public_checks(grade: Grade) -> list[PublicCheck]:
    checks = Result.model_validate(grade.result).checks if grade.result else ()
    return [PublicCheck(each.name, each.gate, each.score, each.passed, each.public_reason) for each in checks]


def _report(found: Found, delayed: bool | None, grades: Sequence[Grade]) -> TaskReport:
    if delayed is not None:
        return TaskReport(found, Outcome.DELAYED, OUR_FAILURE) if delayed else TaskReport(found, Outcome.WAITING, "")
    if grades:
        first, checks = grades[0], public_checks(grades[0])
        outcome = Outcome.PASSED if first.passed else Outcome.FAILED
        return TaskReport(found, outcome, _reason(first, checks), first, checks, grades[-1] if grades[1:] else None)
    if not found.files:
        return TaskReport(found, Outcome.NO_OUTPUT, "It counts as 0 unless another submission has an output for it.")
    return TaskReport(found, Outcome.FAULTY if found.faults else Outcome.READY, " ".join(found.faults))


def _reason(grade: Grade, checks: Sequence[PublicCheck]) -> str:
    if grade.ruling:
        return f"An operator ruled that this scores 0: {grade.ruling}"
    if grade.passed:
        return "Every check is met."
    return " ".join(f"{each.name}: {each.reason}" for each in checks if each.name in grade.failed_checks)
