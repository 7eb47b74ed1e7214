"""The `fields` mode: nested values matched by their paths, and then compared one by one."""

from evaluation.scoring.fields.check import FieldsCheck
from evaluation.scoring.fields.condition import Condition
from evaluation.scoring.fields.values import FieldRule

__all__ = ["Condition", "FieldRule", "FieldsCheck"]
