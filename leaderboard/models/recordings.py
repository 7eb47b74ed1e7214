from django.db import models
from django.utils import timezone

from leaderboard.models.attempts import Attempt
from leaderboard.models.entries import Entry


class Recording(models.Model):
    """What is kept of an agent's work on one variant, whether it ran here or was imported. Null is unknown."""

    class Status(models.TextChoices):
        COMPLETED = "completed", "Finished"
        TIMEOUT = "timeout", "Ran out of budget"
        FAILED = "failed", "Ended in an error"
        CANCELLED = "cancelled", "Cut short"

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="recordings")
    # An imported run may come before its task does, or before a release lists it. It then waits without these.
    task = models.ForeignKey("portal.Task", models.PROTECT, null=True, related_name="recordings")
    attempt = models.OneToOneField(Attempt, models.PROTECT, null=True, related_name="recording")
    task_path = models.CharField(max_length=255, help_text="CLUSTER/NAME, as the ALE harness names a task.")
    variant_index = models.PositiveIntegerField()
    started_at = models.DateTimeField()
    status = models.CharField(max_length=20, choices=Status)
    problem = models.TextField(blank=True, help_text="May quote an answer key.")
    files = models.ForeignKey("portal.Folder", models.PROTECT, null=True, related_name="+", help_text="The trajectory.")
    output = models.ForeignKey("portal.Folder", models.PROTECT, null=True, related_name="+")
    published_at = models.DateTimeField(null=True)

    totals = models.JSONField(null=True, help_text="The `final_metrics` of the ALE format.")
    cost_usd = models.FloatField(null=True)
    seconds = models.FloatField(null=True)
    tokens = models.PositiveBigIntegerField(null=True)
    shell_calls = models.PositiveIntegerField(default=0)
    desktop_calls = models.PositiveIntegerField(default=0)
    other_calls = models.PositiveIntegerField(default=0)

    import_key = models.CharField(max_length=64, null=True, blank=True, unique=True)
    reported_score = models.FloatField(null=True)
    evaluated = models.BooleanField(default=True, help_text="False if the run never came as far as its grader.")
    graded_here = models.BooleanField(default=False, help_text="Its output was graded, and its own score set aside.")
    replaced = models.BooleanField(default=False, help_text="It gave no score, and another run stands in its place.")

    class Meta:
        indexes = [models.Index(fields=["task_path", "entry"], name="recordings_of_a_task")]

    def __str__(self) -> str:
        return f"Recording {self.pk}"


class Cause(models.TextChoices):
    """The taxonomy of the paper's analysis."""

    WRONG_STRATEGY = "wrong-strategy", "Wrong strategy"
    GAVE_UP = "gave-up", "Gave up"
    DOMAIN_KNOWLEDGE = "domain-knowledge", "Domain knowledge"
    HALLUCINATION = "hallucination", "Hallucination"
    OUTPUT_FORMAT = "output-format", "Output format"
    IMPLEMENTATION_BUG = "implementation-bug", "Implementation bug"
    DESKTOP_INTERACTION = "desktop-interaction", "Desktop interaction"


class Diagnosis(models.Model):
    """Why an attempt failed, by a person or else by a model. The cause is empty while the model is being asked."""

    recording = models.OneToOneField(Recording, models.CASCADE, related_name="diagnosis")
    cause = models.CharField(max_length=30, choices=Cause, blank=True)
    note = models.TextField(blank=True, help_text="For staff: it may quote the answer key.")
    by = models.ForeignKey("portal.Person", models.PROTECT, null=True, related_name="+")
    model = models.CharField(max_length=200, blank=True)
    job = models.ForeignKey("portal.Job", models.PROTECT, null=True, related_name="+")

    class Meta:
        verbose_name_plural = "diagnoses"

    def __str__(self) -> str:
        return f"Diagnosis {self.pk}"


class ImportedAgent(models.Model):
    """Ties the run folders of one agent and model to their entry."""

    entry = models.OneToOneField(Entry, models.CASCADE, related_name="imported_agent")
    key = models.CharField(max_length=64, unique=True)
    label = models.CharField(max_length=100, help_text="The agent's id in its experiment.")
    named = models.BooleanField(help_text="False until a run.json has given the entry's names in full.")

    def __str__(self) -> str:
        return self.label


class RunImport(models.Model):
    """One uploaded zip of run folders."""

    by = models.ForeignKey("portal.Person", models.PROTECT, related_name="run_imports")
    upload_key = models.CharField(max_length=200, unique=True, help_text="The id of its upload, which it outlives.")
    file_name = models.CharField(max_length=255, blank=True)
    job = models.OneToOneField("portal.Job", models.PROTECT, related_name="+")
    report = models.JSONField(null=True)
    problem = models.TextField(blank=True, help_text="Why it was refused.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Import {self.pk}"
