"""A draft's grading as its author reads it."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from portal.drafts.builder.form import CheckForm
from portal.drafts.builder.modes import form_for
from portal.drafts.layout import answer_key, draft_spec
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


def ungraded_answers(draft: Draft) -> list[str]:
    """Files of the answer key that no check is about, such as one that was added after the proposal."""
    rows = list(draft.checks.all())
    if draft.described_check or any(form_for(row) is CheckForm for row in rows):
        return []  # a script may read any of them
    graded = {row.answer_file for row in rows}
    return [name for name in answer_key(draft) if name not in graded]
