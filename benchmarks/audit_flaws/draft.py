"""A task that is being put together in memory."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w


@dataclass
class Draft:
    prompt: str
    checks: list[dict[str, Any]]
    files: dict[str, bytes]
    settings: dict[str, Any] = field(default_factory=dict)
    # The part of the task that a finding about the planted flaw must name.
    culprit: str = ""

    def write(self, folder: Path) -> None:
        head = {"format": 1, "title": "A generated task", "subdomain": "accounting", "prompt": self.prompt}
        task = head | self.settings | ({"check": self.checks} if self.checks else {})
        for name, content in (self.files | {"task.toml": tomli_w.dumps(task).encode()}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

    def saying(self, sentence: str) -> "Draft":
        self.prompt += f" {sentence}"
        return self

    def holding(self, files: dict[str, bytes], culprit: str = "") -> "Draft":
        self.files |= files
        self.culprit = culprit
        return self
