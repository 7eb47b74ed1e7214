"""What is tried on every file of a good output, whichever modes grade it."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath
from random import Random

from evaluation.audit.attempts import HIGH_SCORE_IF_INFORMED, Edit
from evaluation.audit.forms import form_class, form_of
from evaluation.audit.forms.form import Form
from evaluation.audit.report import Kind
from evaluation.audit.sight import MAX_OPENED_BYTES, MB, Seen, Sight
from evaluation.errors import RefusedArchive, UnreadableFile

_INPUTS_COPIED = 5
_GARBAGE = b"\0\x81\x8d" + Random(0).randbytes(509)


def corruptions(name: str, path: Path) -> Iterator[Edit]:
    with path.open("rb") as file:
        half = file.read(min(path.stat().st_size // 2, MB))
    yield Edit(Kind.CORRUPT, name, "left out", None)
    yield Edit(Kind.FAKE, name, "as an empty file", b"")
    yield Edit(Kind.CORRUPT, name, "as random bytes", _GARBAGE)
    yield Edit(Kind.CORRUPT, name, "cut short", half)


def idle_fakes(name: str, path: Path, sight: Sight) -> Iterator[Edit]:
    form = form_of(path, name)
    with suppress(UnreadableFile, RefusedArchive):
        yield from form.placeholders()
    for seen in _likeliest_inputs(form, sight):
        with suppress(UnreadableFile, RefusedArchive):
            content = seen.path.read_bytes() if seen.path.suffix == form.ending else form_of(seen.path, name).resaved()
            yield form.fake(f"as a copy of {seen.name}", content, HIGH_SCORE_IF_INFORMED)


def _likeliest_inputs(form: Form, sight: Sight) -> list[Seen]:
    """Those of the same kind that come nearest in name and size."""
    size = form.path.stat().st_size

    def fits(seen: Seen) -> bool:
        same_kind = type(form) is not Form and form_class(seen.path.name) is type(form)
        small = seen.size <= min(MAX_OPENED_BYTES, max(MB, 4 * size))
        return small and (same_kind or seen.path.suffix == form.ending)

    def likeness(seen: Seen) -> float:
        names = SequenceMatcher(None, PurePosixPath(seen.name).name, PurePosixPath(form.name).name)
        return names.quick_ratio() + (1 + min(seen.size, size)) / (1 + max(seen.size, size))

    return sorted(filter(fits, sight.files), key=likeness, reverse=True)[:_INPUTS_COPIED]
