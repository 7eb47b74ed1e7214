"""A module for each scoring mode, named after it, with a class `Audit`. A mode without one gets the defaults."""

from importlib import import_module
from importlib.util import find_spec

from evaluation.audit.modes import main_py
from evaluation.audit.modes.mode import ModeAudit
from evaluation.audit.subject import Subject


def audits_of(subject: Subject) -> list[ModeAudit]:
    """For the gates, then the checks or the main.py in their place."""
    spec, main = subject.task.spec, subject.task.main
    audits = [_audit_class(check.mode)(check, subject) for check in (spec.gates if main else spec.all_checks)]
    return [*audits, main_py.Audit(main_py.CHECK, subject)] if main else audits


def _audit_class(mode: str) -> type[ModeAudit]:
    module = f"{__name__}.{mode}"
    return import_module(module).Audit if find_spec(module) else ModeAudit
