"""The tasks that wait for an engineer."""

from dataclasses import dataclass

from django.db.models import OuterRef, Subquery
from django.db.models.fields.json import KT

from portal.models import Person, State, Task, Trial
from review.access import tasks_to_review
from review.dry_run.claims import open_claim


@dataclass(frozen=True)
class Waiting:
    task: Task
    engineer: Person | None
    audit_verdict: str  # empty until an audit of the newest version has ended


def dry_run_queue(person: Person) -> list[Waiting]:
    """Their own claims, then the unclaimed tasks, then those of others; the longest wait first."""
    audits = Trial.objects.filter(task=OuterRef("pk"), folder=OuterRef("current__folder"), kind=Trial.Kind.AUDIT)
    tasks = (
        tasks_to_review(person)
        .filter(state=State.DRY_RUN)
        .annotate(verdict=Subquery(audits.values(text=KT("outcome__verdict"))[:1]))
        .select_related("current__subdomain")
        .prefetch_related("claims__engineer")
        .order_by("state_since")
    )
    queue = [
        Waiting(task, claim.engineer if (claim := open_claim(task)) else None, task.verdict or "") for task in tasks
    ]
    return sorted(queue, key=lambda each: (each.engineer != person, each.engineer is not None))
