"""A first draft of a task's grading, made from its answer key for the expert to adjust."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import hypot
from pathlib import Path

from evaluation.errors import InvalidTask, UnreadableFile
from evaluation.paths import is_clutter, relative_path, walk
from evaluation.readers.documents import read_document
from evaluation.readers.images import IMAGE_SUFFIXES, read_image
from evaluation.readers.meshes import MESH_SUFFIXES, read_mesh
from evaluation.readers.tables import TABLE_ENDINGS
from evaluation.readers.text import read_text
from evaluation.scoring.check import Check
from evaluation.scoring.exact import ExactCheck
from evaluation.scoring.files import FilesCheck
from evaluation.scoring.geometric import Band, GeometricCheck
from evaluation.scoring.semantic import Criterion, SemanticCheck
from evaluation.scoring.tabular.drafting import draft_tabular
from evaluation.scoring.visual import VisualCheck

MAX_FILES = 50

_SHORT_TEXT = 300  # characters; longer prose can be worded in many right ways
_FINDINGS = 5
_PARAGRAPH_END = re.compile(r"\n\s*\n|^#+ .*", re.MULTILINE)  # a blank line, or a Markdown heading


@dataclass(frozen=True)
class Suggestion:
    check: Check
    why: str


@dataclass(frozen=True)
class Proposal:
    gates: tuple[Suggestion, ...]
    checks: tuple[Suggestion, ...]
    notes: tuple[str, ...]  # on files that got no check


def propose_grading(reference: Path) -> Proposal:
    """A check for each file of an answer key, which the agent is to deliver under the same name, and a gate on them."""
    paths = [path for path in walk(reference) if _is_deliverable(path, reference)]
    names, checks, notes = [], [], []
    for path in paths[:MAX_FILES]:
        try:
            names.append(name := relative_path(path.relative_to(reference).as_posix()))
            checks.append(_PROPOSERS.get(path.suffix.lower(), _exact)(path, name))
        except (UnreadableFile, InvalidTask, ValueError) as error:
            notes.append(f"No check is proposed for {path.relative_to(reference)}. {error}")
    if len(paths) > MAX_FILES:
        notes.append(f"Only the first {MAX_FILES} of {len(paths):,} files were looked at.")
    why = "Work that lacks a deliverable, or has one that does not open, scores 0."
    gates = (Suggestion(FilesCheck(files=tuple(names)), why),) if names else ()
    return Proposal(gates, tuple(checks), tuple(notes))


def _is_deliverable(path: Path, reference: Path) -> bool:
    hidden = any(is_clutter(part) or part.startswith(".") for part in path.relative_to(reference).parts)
    return not hidden and not path.is_symlink() and path.is_file() and path.stat().st_size > 0


def _table(path: Path, name: str) -> Suggestion:
    check = draft_tabular(path, name)
    why = f"{name} is a table in which {' and '.join(check.key)} can tell the rows apart."
    if check.tolerance_column:
        return Suggestion(check, f"{why} Its column {check.tolerance_column} says how far each row may be off.")
    leeway = "Each tolerance fits the digits that the answer key prints; whole numbers and text must match."
    return Suggestion(check, f"{why} {leeway if check.tolerance else 'It has no decimals, so each cell must match.'}")


def _json(path: Path, name: str) -> Suggestion:
    try:
        return _table(path, name)
    except UnreadableFile:
        return _exact(path, name)


def _mesh(path: Path, name: str) -> Suggestion:
    size = read_mesh(path).size
    # For a part of 150 mm these are 0.3 mm and 2 mm, the bands of the ALE paper's machining example.
    close, near = (float(f"{hypot(*size) * share:.1g}") for share in (0.002, 0.013))
    check = GeometricCheck(
        output=name, reference=name, bands=(Band(within=close, weight=0.7), Band(within=near, weight=0.3))
    )
    sides = " × ".join(f"{side:.4g}" for side in size)
    why = f"{name} measures {sides} in its own units, so within {close:g} counts as right and {near:g} as near."
    return Suggestion(check, why)


def _image(path: Path, name: str) -> Suggestion:
    read_image(path)
    why = f"{name} is an image, compared pixel by pixel. If right work can look different, ask yes/no probes instead."
    return Suggestion(VisualCheck(output=name, reference=name), why)


def _report(path: Path, name: str) -> Suggestion:
    questions = [f"Does the document state this, in any words: “{finding}”?" for finding in _findings(path)]
    questions.append("Does the document reach a clear conclusion that follows from its findings?")
    check = SemanticCheck(output=name, rubric=tuple(Criterion(question=question) for question in questions))
    why = f"{name} can be worded in many ways, so a model checks its findings. Reword these to ask for what matters."
    return Suggestion(check, why)


def _findings(path: Path) -> list[str]:
    """Sentences of a report that a right one should also contain, those with figures first."""
    text = read_document(path)
    paragraphs = text.splitlines() if path.suffix.lower() == ".docx" else _PARAGRAPH_END.split(text)
    parts = (part for paragraph in paragraphs for part in re.split(r"(?<=[.!?])\s", paragraph))
    sentences = [" ".join(part.split()).lstrip("-* ") for part in parts]
    whole = [text for text in dict.fromkeys(sentences) if 30 <= len(text) <= 300 and text.endswith(".")]
    return [text.removesuffix(".") for text in sorted(whole, key=lambda text: not re.search(r"\d", text))[:_FINDINGS]]


def _text(path: Path, name: str) -> Suggestion:
    text = read_text(path)
    is_prose = len(text) > _SHORT_TEXT and len(re.findall(r"[^\W\d]{2}[.!?](?:\s|$)", text)) >= 3
    return _report(path, name) if is_prose else _exact(path, name)


def _exact(path: Path, name: str) -> Suggestion:
    try:
        text = read_text(path)
    except UnreadableFile:
        why = (
            f"{name} can only be compared byte for byte, which right work often fails. Prefer a table exported from it."
        )
        return Suggestion(ExactCheck(output=name, reference=name, compare="bytes"), why)
    if not text.strip():
        raise UnreadableFile("It is empty but for white space.")
    why = f"{name} is compared as text, which suits an answer that has only one right spelling."
    return Suggestion(ExactCheck(output=name, reference=name), why)


_PROPOSERS: dict[str, Callable[[Path, str], Suggestion]] = {
    **dict.fromkeys(TABLE_ENDINGS, _table),
    **dict.fromkeys(MESH_SUFFIXES, _mesh),
    **dict.fromkeys(IMAGE_SUFFIXES, _image),
    **dict.fromkeys([".pdf", ".docx"], _report),
    **dict.fromkeys([".txt", ".md"], _text),
    ".json": _json,
}
