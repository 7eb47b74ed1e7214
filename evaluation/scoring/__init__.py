"""The scoring modes. Each is imported when a task first names it, so a small table loads no mesh or model library."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evaluation.scoring.check import Check

MODES = {
    "files": "files.FilesCheck",
    "exact": "exact.ExactCheck",
    "tabular": "tabular.TabularCheck",
    "geometric": "geometric.GeometricCheck",
    "visual": "visual.VisualCheck",
    "semantic": "semantic.SemanticCheck",
    "executable": "executable.ExecutableCheck",
    "behavioral": "behavioral.BehavioralCheck",
    "verifier": "verifier.VerifierCheck",
}


def check_class(mode: str) -> "type[Check]":
    module, _, name = MODES[mode].rpartition(".")
    return getattr(import_module(f"{__name__}.{module}"), name)
