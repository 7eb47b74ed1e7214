"""How far a run is."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Case, Count, Q, QuerySet, Sum, Value, When

from leaderboard.models import Campaign, PlannedAttempt
from portal.models import Job


class Stage(models.TextChoices):
    RUNNING = "running", "Running"
    FAILED = "failed", "Failed on our side"
    WAITING = "waiting", "Waiting"
    PAUSED = "paused", "Paused"
    RETRYING = "retrying", "To be tried again"
    QUEUED = "queued", "Queued"
    CANCELLED = "cancelled", "Cancelled"
    DONE = "done", "Done"


@dataclass(frozen=True)
class Progress:
    campaign: Campaign
    counts: Counter[str]

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def done(self) -> int:
        return self.counts[Stage.DONE]

    @property
    def stuck(self) -> int:
        return self.counts[Stage.FAILED] + self.counts[Stage.WAITING]

    @property
    def is_paused(self) -> bool:
        return bool(self.counts[Stage.PAUSED])

    @property
    def stage(self) -> Stage:
        """Of the run as a whole: what can still go on by itself comes before what needs the operator."""
        order = (
            Stage.RUNNING,
            Stage.QUEUED,
            Stage.RETRYING,
            Stage.PAUSED,
            Stage.FAILED,
            Stage.WAITING,
            Stage.CANCELLED,
        )
        return next((stage for stage in order if self.counts[stage]), Stage.DONE)

    @property
    def is_open(self) -> bool:
        return self.stage not in (Stage.CANCELLED, Stage.DONE)

    @property
    def by_stage(self) -> list[tuple[Stage, int]]:
        return [(stage, self.counts[stage]) for stage in Stage if self.counts[stage]]

    @property
    def cost_usd(self) -> float | None:
        """Of the finished attempts. Unknown if any one's is."""
        made = self.campaign.planned.exclude(attempt=None)
        sums = made.aggregate(cost=Sum("attempt__cost_usd"), unknown=Count("pk", Q(attempt__cost_usd=None)))
        return None if sums["unknown"] else sums["cost"]


def staged(planned: QuerySet[PlannedAttempt]) -> QuerySet[Any]:
    """Each with its `stage`. Those of an attempt that is not yet made are its job's."""
    retrying = Q(job__status=Job.Status.QUEUED) & ~Q(job__error="")
    paused = Q(job__status__in=[Job.Status.QUEUED, Job.Status.WAITING]) & ~Q(campaign__paused_because="")
    stages = {Stage.DONE: Q(attempt__isnull=False), Stage.PAUSED: paused, Stage.RETRYING: retrying}
    known = [When(condition, then=Value(stage)) for stage, condition in stages.items()]
    return planned.annotate(stage=Case(*known, default="job__status", output_field=models.CharField()))


def progress_of(campaigns: Iterable[Campaign]) -> list[Progress]:
    found = {campaign.pk: Progress(campaign, Counter()) for campaign in campaigns}
    planned = staged(PlannedAttempt.objects.filter(campaign__in=found)).order_by()
    for campaign, stage, count in planned.values_list("campaign", "stage").annotate(Count("pk")):
        found[campaign].counts[stage] = count
    return list(found.values())
