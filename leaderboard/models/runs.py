from typing import Self

from django.db import models
from django.utils import timezone

from leaderboard.models.attempts import Attempt
from leaderboard.models.entries import Entry
from leaderboard.models.releases import Release, TaskSet
from review.models import Tier


class Agent(models.Model):
    """How this site runs an entry. It never changes: other settings are another agent. A null limit is none."""

    entry = models.OneToOneField(Entry, models.CASCADE, related_name="agent")
    command = models.TextField(blank=True, help_text="A shell line. Without one, it is the built-in agent.")
    endpoint = models.CharField(max_length=100, blank=True, help_text="openai/NAME or anthropic/NAME.")
    max_seconds = models.PositiveIntegerField(null=True, blank=True)
    max_steps = models.PositiveIntegerField(null=True, blank=True)
    max_cost_usd = models.FloatField(null=True, blank=True)
    context_tokens = models.PositiveIntegerField(null=True, blank=True)
    text_only = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.entry)


class Campaign(models.Model):
    """One start of an agent on the tasks of a release. The pages call it a run. An empty set or tier means all."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="campaigns")
    release = models.ForeignKey(Release, models.PROTECT, related_name="campaigns")
    set = models.CharField(max_length=10, choices=TaskSet, blank=True)
    tier = models.CharField(max_length=20, choices=Tier, blank=True)
    repeats = models.PositiveSmallIntegerField(default=1)
    started_at = models.DateTimeField(default=timezone.now)
    cancelled_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @property
    def scope(self) -> str:
        tier = f", {Tier(self.tier).label}" if self.tier else ""
        return f"{self.release}, {f'{self.set} set' if self.set else 'all sets'}{tier}"


class PlannedAttempts(models.QuerySet):
    def unmade(self) -> Self:
        return self.filter(attempt=None)

    def awaited(self) -> Self:
        return self.unmade().filter(campaign__cancelled_at=None)


class PlannedAttempt(models.Model):
    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="planned")
    variant = models.ForeignKey("portal.Variant", models.PROTECT, related_name="+")
    set = models.CharField(max_length=10, choices=TaskSet)
    repeat = models.PositiveSmallIntegerField()
    job = models.OneToOneField("portal.Job", models.PROTECT, related_name="+")
    attempt = models.OneToOneField(Attempt, models.PROTECT, null=True, related_name="plan")

    objects = PlannedAttempts.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Planned attempt {self.pk}"
