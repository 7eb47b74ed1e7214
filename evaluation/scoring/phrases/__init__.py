"""The `phrases` mode: phrases and figures that a document must have, or must not have. No model is used."""

from evaluation.scoring.phrases.check import PhrasesCheck
from evaluation.scoring.phrases.figure import Figure
from evaluation.scoring.phrases.pattern import Pattern

__all__ = ["Figure", "Pattern", "PhrasesCheck"]
