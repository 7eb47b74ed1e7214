"""The `rules` mode: a table that has many right answers, and must meet a list of rules."""

from evaluation.scoring.rules.check import RulesCheck
from evaluation.scoring.rules.lookup import Lookup
from evaluation.scoring.rules.rule import Rule

__all__ = ["Lookup", "Rule", "RulesCheck"]
