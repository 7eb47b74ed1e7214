"""The event log."""

from typing import Any

from portal.models import Event, Person, Task, TaskVersion


def record(
    kind: str,
    summary: str,
    actor: Person | None = None,
    *,
    task: Task | None = None,
    version: TaskVersion | None = None,
    **details: Any,
) -> Event:
    """Call it inside the transaction that makes the change."""
    return Event.objects.create(kind=kind, summary=summary, actor=actor, task=task, version=version, details=details)
