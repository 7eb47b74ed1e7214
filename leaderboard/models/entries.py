from django.db import models
from django.utils import timezone

from leaderboard.models.releases import Release, TaskSet


class Trust(models.TextChoices):
    RUN_HERE = "run-here", "Run here"
    GRADED_HERE = "graded-here", "Graded here"
    REPORTED = "reported", "Reported"


class Entry(models.Model):
    """One agent. It has either attempts or reported figures."""

    owner = models.ForeignKey("portal.Person", models.PROTECT, null=True, related_name="entries")
    harness = models.CharField(max_length=100)
    model = models.CharField(max_length=100)
    effort = models.CharField(max_length=50, blank=True)
    organisation = models.CharField(max_length=150, blank=True)
    trust = models.CharField(max_length=20, choices=Trust, default=Trust.GRADED_HERE)
    created_at = models.DateTimeField(default=timezone.now)
    # A withdrawn entry stays on its boards, marked, so that a bad result cannot be made to vanish.
    withdrawn_at = models.DateTimeField(null=True)
    withdrawal_reason = models.TextField(blank=True, help_text="Public.")

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "entries"

    def __str__(self) -> str:
        return f"{self.harness} with {self.model}" + (f" ({self.effort})" if self.effort else "")


class Participation(models.Model):
    """An entry belongs on the boards of this release and set: it was submitted there, or had met all their tasks."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="participations")
    release = models.ForeignKey(Release, models.PROTECT, related_name="participations")
    set = models.CharField(max_length=10, choices=TaskSet)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "release", "set"], name="one_participation_in_a_set")]

    def __str__(self) -> str:
        return f"{self.entry_id} in {self.release_id}, {self.set}"


class Submission(models.Model):
    """One zip of outputs. It is always checked, which is free, and graded once `submitted_at` is set."""

    class Status(models.TextChoices):
        READING = "reading", "Being read"
        CHECKED = "checked", "Checked, not submitted"
        REFUSED = "refused", "Refused"
        DUPLICATE = "duplicate", "Already submitted"
        ACCEPTED = "accepted", "Accepted"

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="submissions")
    release = models.ForeignKey(Release, models.PROTECT, related_name="submissions")
    set = models.CharField(max_length=10, choices=TaskSet)
    by = models.ForeignKey("portal.Person", models.PROTECT, related_name="submissions")
    key = models.CharField(max_length=200, help_text="The id of its upload, which it outlives.")
    file_name = models.CharField(max_length=255, blank=True)
    archive = models.ForeignKey("portal.Blob", models.PROTECT, null=True, related_name="+")
    digest = models.CharField(max_length=64, blank=True, help_text="Of the outputs, however they were zipped.")
    status = models.CharField(max_length=20, choices=Status, default=Status.READING)
    findings = models.JSONField(null=True, help_text="What the check found.")
    problem = models.TextField(blank=True, help_text="Why it was refused.")
    original = models.ForeignKey("self", models.CASCADE, null=True, related_name="duplicates")
    job = models.ForeignKey("portal.Job", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    submitted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["entry", "release", "set", "key"], name="one_submission_a_key")]

    def __str__(self) -> str:
        return f"Submission {self.pk}"
