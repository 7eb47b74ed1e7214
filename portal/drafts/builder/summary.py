"""A draft's grading as its author reads it."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from portal.drafts.builder.modes import form_for
from portal.drafts.layout import draft_spec
from portal.models import Draft, DraftCheck


@dataclass(frozen=True)
class Line:
    row: DraftCheck
    title: str
    share: float | None  # of the score; None for a gate or an unfinished check


def summary(draft: Draft) -> list[Line]:
    rows = list(draft.checks.all())
    weights = {row.pk: check.weight for row in rows if not row.gate and (check := row.finished)}
    total = sum(weights.values()) or 1
    return [Line(row, form_for(row).title, weights[row.pk] / total if row.pk in weights else None) for row in rows]


def unnamed_deliverables(draft: Draft) -> list[str]:
    """Graded files that the instructions do not name. The audit looks further, into the input files too."""
    prompt = draft.prompt.casefold()
    return [name for name in draft_spec(draft).deliverables() if PurePosixPath(name).name.casefold() not in prompt]
