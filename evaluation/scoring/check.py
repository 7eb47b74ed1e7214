"""What every scoring mode is, and what it is given to work with."""

from abc import abstractmethod
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field

from evaluation.errors import UnreadableFile
from evaluation.judge import Judge
from evaluation.paths import RelativePath, find, walk
from evaluation.results import Outcome
from evaluation.scoring import MODES, check_class

if TYPE_CHECKING:
    from evaluation.sandbox import OpenSandbox
    from evaluation.task import Task, Variant

__all__ = ["Check", "Grading", "RelativePath", "Settings", "parse_check"]


class Settings(BaseModel):
    """A table of task.toml, in which an unknown key is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Grading:
    """One output being graded. The `output` folder holds only plain files and folders: no links, no clutter."""

    task: "Task"
    variant: "Variant"
    output: Path
    judge: Judge
    seed: int = 0
    machine: "OpenSandbox | None" = None  # where the agent worked, if that was a remote machine

    def output_file(self, name: str) -> Path:
        path = find(self.output, name)
        if path is None:
            raise UnreadableFile(f"{name} is missing from the output.{self._near_miss(name)}")
        if not path.is_file():
            raise UnreadableFile(f"{name} is a folder, not a file.")
        return path

    def _near_miss(self, name: str) -> str:
        present = {str(path.relative_to(self.output)) for path in islice(walk(self.output), 1000) if path.is_file()}
        spelled = {found.casefold(): found for found in sorted(present) if found.isprintable()}
        similar = get_close_matches(name.casefold(), spelled, n=1, cutoff=0.7)
        return f" The nearest name there is {spelled[similar[0]]}." if similar else ""


class Check(Settings):
    """One `[[check]]` or `[[gate]]`. A mode subclasses this and adds its keys as fields."""

    name: str = Field("", title="Name", description="What to call this check in results.")
    weight: float = Field(1, ge=0, title="Weight", description="How much it counts beside the other checks.")

    @property
    def mode(self) -> str:
        return next(mode for mode, place in MODES.items() if place.endswith(f".{type(self).__name__}"))

    @property
    def label(self) -> str:
        """The name, or else one made from the mode and the files that it grades."""
        return self.name or ": ".join(filter(None, [self.mode, ", ".join(self.deliverables())]))

    def to_dict(self) -> dict[str, Any]:
        return {"mode": self.mode} | self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    def deliverables(self) -> tuple[str, ...]:
        """The paths under output/ that this check reads."""
        return ()

    def references(self) -> tuple[str, ...]:
        """The paths under reference/ that this check reads."""
        return ()

    def verify(self, variant: "Variant") -> None:
        """Read the reference in full, and raise InvalidTask or UnreadableFile if it cannot serve.

        By now each of `references()` is known to exist and not to be empty.
        """

    @abstractmethod
    def describe(self) -> str:
        """What the check asks for, in one plain sentence."""

    @abstractmethod
    def score(self, grading: Grading) -> Outcome:
        """Grade the output. The reference has been verified, so an UnreadableFile from here is the output's 0."""


def parse_check(settings: Any) -> Check:
    """The check that a table of task.toml describes. Raises ValueError."""
    if isinstance(settings, Check):
        return settings
    if not isinstance(settings, dict):
        raise ValueError("should be a table with a mode")
    keys = dict(settings)
    mode = keys.pop("mode", None)
    if not isinstance(mode, str) or mode not in MODES:
        fault = "mode is missing" if mode is None else f"there is no mode {mode!r}"
        raise ValueError(f"{fault}; choose from {', '.join(MODES)}")
    return check_class(mode).model_validate(keys)
