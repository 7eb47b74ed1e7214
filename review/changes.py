"""What changed between two versions of a task."""

from dataclasses import dataclass
from difflib import unified_diff
from itertools import islice
from typing import Literal

from django.db.models import Q

from portal.files import read_blob
from portal.models import Blob, State, TaskVersion

MAX_TEXT_BYTES = 200_000
DIFFERENCES_SHOWN = 10
LINES_SHOWN = 200


@dataclass(frozen=True)
class Change:
    path: str
    kind: Literal["added", "removed", "changed"]
    lines: list[str]  # of a unified diff, for the first few text files


def last_round(version: TaskVersion) -> TaskVersion | None:
    """The newest earlier version that the committee saw; failing that, the one that the expert first submitted."""
    earlier = version.task.versions.filter(number__lt=version.number)
    seen = earlier.filter(Q(dry_run__isnull=False) | Q(decision__gate=State.COMMITTEE) | Q(pk=version.task.accepted_id))
    return seen.last() or earlier.first()


def changes(old: TaskVersion, new: TaskVersion) -> list[Change]:
    before, after = old.folder.contents(), new.folder.contents()
    differing = [path for path in before | after if before.get(path) != after.get(path)]
    differing.sort(key=lambda path: (path != "task.toml", path))
    return [
        Change(
            path,
            "added" if path not in before else "removed" if path not in after else "changed",
            _difference(before.get(path), after.get(path)) if place < DIFFERENCES_SHOWN else [],
        )
        for place, path in enumerate(differing)
    ]


def text_of(blob: Blob) -> str | None:
    """None unless it is a small UTF-8 text, which can be edited and saved again without harm."""
    try:
        text = read_blob(blob).decode("utf-8-sig") if blob.size <= MAX_TEXT_BYTES else "\0"
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def _difference(old: Blob | None, new: Blob | None) -> list[str]:
    before, after = (text_of(blob) if blob else "" for blob in (old, new))
    if before is None or after is None:
        return []
    lines = list(islice(unified_diff(before.splitlines(), after.splitlines(), n=2, lineterm=""), 2, LINES_SHOWN + 3))
    return lines if len(lines) <= LINES_SHOWN else [*lines[:-1], "…"]
