"""How much work each queue holds."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min, Q
from django.utils import timezone

from portal.celery import QUEUES
from portal.models import Job


@dataclass(frozen=True)
class Queue:
    name: str
    purpose: str
    queued: int
    running: int
    waiting: int
    failed: int
    due_since: datetime | None  # of the job that has been longest without a worker


def queues() -> list[Queue]:
    counted = (Job.Status.QUEUED, Job.Status.RUNNING, Job.Status.WAITING, Job.Status.FAILED)
    figures = {status.value: Count("pk", filter=Q(status=status)) for status in counted}
    due_since = Min("due_at", filter=Q(due_at__lte=timezone.now(), after__due_at__isnull=True))
    unsettled = Job.objects.filter(status__in=counted)
    return [
        Queue(name, purpose, **unsettled.filter(queue=name).aggregate(**figures, due_since=due_since))
        for name, purpose in QUEUES.items()
    ]
