"""A task folder: its task.toml, its variants and where their files are."""

import re
from dataclasses import dataclass
from pathlib import Path

from evaluation.errors import InvalidTask, UnreadableFile
from evaluation.paths import find, is_clutter, walk
from evaluation.readers.text import read_text
from evaluation.scoring.check import Check
from evaluation.spec import TaskSpec

__all__ = ["BASE_VARIANT", "Task", "TaskSpec", "Variant", "load_task"]

BASE_VARIANT = "base"


@dataclass(frozen=True)
class Variant:
    """Where one variant's files are. A folder that the task does not use need not exist."""

    name: str
    input: Path
    software: Path
    reference: Path
    grader: Path

    def reference_file(self, name: str) -> Path:
        """The file or folder of this name in the answer key, which must not be empty."""
        path = find(self.reference, name)
        if path is None:
            raise InvalidTask(f"reference/{name} is missing, or is a link.")
        if not (any(path.iterdir()) if path.is_dir() else path.stat().st_size):
            raise InvalidTask(f"reference/{name} is empty.")
        return path


@dataclass(frozen=True)
class Task:
    folder: Path
    spec: TaskSpec
    variants: tuple[Variant, ...]

    def variant(self, name_or_index: str | int | None = None) -> Variant:
        """The variant of this name, or else at this position, counted from 0. By default, the first."""
        by_index = {str(index): variant for index, variant in enumerate(self.variants)}
        by_name = {variant.name: variant for variant in self.variants}
        choices = by_index | by_name if isinstance(name_or_index, str) else by_index
        if chosen := choices.get(str(name_or_index or 0)):
            return chosen
        raise InvalidTask(f"There is no variant {name_or_index!r}. The task has: {', '.join(by_name)}.")

    def verify(self, variant: Variant | None = None) -> None:
        """Raise InvalidTask unless every check can use its reference: in one variant, or by default in all."""
        for each in [variant] if variant else self.variants:
            try:
                _refuse_escaping_links(each)
                for check in self.spec.all_checks:
                    _verify_check(check, each)
            except InvalidTask as error:
                if len(self.variants) == 1:
                    raise
                raise InvalidTask(f"Variant {each.name}: {error}") from error


def load_task(folder: Path, data: Path | None = None) -> Task:
    """Read a task folder. `data` holds input/ and reference/, or variants/, where the folder itself does not."""
    if not (folder / "task.toml").is_file():
        raise InvalidTask(f"There is no task.toml in {folder}.")
    if data and not data.is_dir():
        raise InvalidTask(f"The data folder {data} does not exist.")
    try:
        spec = TaskSpec.from_toml(read_text(folder / "task.toml"))
    except UnreadableFile as error:
        raise InvalidTask(str(error)) from error
    if not any(check.weight for check in spec.checks) and not (folder / "main.py").is_file():
        raise InvalidTask("task.toml needs at least one [[check]] with a weight above 0.")
    roots = [root.resolve() for root in (data, folder) if root]
    return Task(roots[-1], spec, _variants(roots))


def _variants(roots: list[Path]) -> tuple[Variant, ...]:
    names = {path.name for root in roots for path in root.glob("variants/[!.]*/") if not is_clutter(path.name)}
    if not names:
        return (_variant(BASE_VARIANT, roots),)
    ordered = sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name))
    return tuple(_variant(name, [*(root / "variants" / name for root in roots), *roots]) for name in ordered)


def _variant(name: str, places: list[Path]) -> Variant:
    """Each of the four folders comes from the first place that has it."""

    def first(folder: str, among: list[Path]) -> Path:
        return next((place / folder for place in among if (place / folder).is_dir()), among[-1] / folder)

    # A variant never borrows the shared answer key: that would grade it against another variant's answers.
    own = [place for place in places if place.parent.name == "variants" and place.name == name] or places
    return Variant(
        name, first("input", places), first("software", places), first("reference", own), first("grader", places)
    )


def _refuse_escaping_links(variant: Variant) -> None:
    for folder in (variant.input, variant.software, variant.reference, variant.grader):
        for path in (folder, *walk(folder)):
            if path.is_symlink() and not path.resolve().is_relative_to(folder):
                raise InvalidTask(f"{path.relative_to(folder.parent)} is a link that leaves its folder.")


def _verify_check(check: Check, variant: Variant) -> None:
    for name in check.references():
        variant.reference_file(name)
    try:
        check.verify(variant)
    except UnreadableFile as error:
        raise InvalidTask(f"The reference cannot be used: {error}") from error
