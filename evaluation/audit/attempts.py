"""The outputs that an audit puts through a grader."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from evaluation.audit.report import Kind

Files = Mapping[str, Path | bytes]  # a whole output, by path under output/

HIGH_SCORE = 0.75
# A copied input or the commonest answer earns a fair share in sound tasks too, so only more than this is a flaw.
HIGH_SCORE_IF_INFORMED = 0.85


@dataclass(frozen=True)
class Edit:
    """Other content for one file of the good output, or None to leave it out. `tried` follows the file's name."""

    kind: Kind
    name: str
    tried: str
    content: bytes | None
    high_score: float = HIGH_SCORE
    borrows: bool = False  # a fake that keeps part of the right answer

    def __str__(self) -> str:
        return f"{self.name} {self.tried}"

    def applied_to(self, files: Files) -> Files:
        others = {name: content for name, content in files.items() if name != self.name}
        return others if self.content is None else others | {self.name: self.content}
