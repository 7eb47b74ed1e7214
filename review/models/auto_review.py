from django.db import models


class Rating(models.TextChoices):
    """The five-step verdict of a model's review."""

    STRONG_ACCEPT = "strong-accept", "Strong accept"
    ACCEPT = "accept", "Accept"
    BORDERLINE_ACCEPT = "borderline-accept", "Borderline accept"
    MINOR_REVISION = "minor-revision", "Minor revision"
    MAJOR_REVISION = "major-revision", "Major revision"


class AutoReview(models.Model):
    """Gate 3 for one submitted version. All that a model gave is empty unless one was really asked."""

    version = models.OneToOneField("portal.TaskVersion", models.PROTECT, related_name="auto_review")
    job = models.ForeignKey("portal.Job", models.PROTECT, related_name="+")
    findings = models.JSONField(null=True, help_text="Of the rule checks; null until they have run.")
    lookalikes: models.ManyToManyField = models.ManyToManyField(
        "portal.Task", related_name="+", help_text="Never shown to the author."
    )
    verdict = models.CharField(max_length=20, choices=Rating, blank=True)
    assessment = models.JSONField(null=True)
    model = models.CharField(max_length=200, blank=True)
    prompt_version = models.CharField(max_length=20, blank=True)
    input_tokens = models.PositiveIntegerField(null=True)
    output_tokens = models.PositiveIntegerField(null=True)
    finished_at = models.DateTimeField(null=True)
    overridden_by = models.ForeignKey("portal.Person", models.PROTECT, null=True, related_name="+")
    override_reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Auto-review of {self.version}"

    @property
    def criteria(self) -> list[tuple[str, dict[str, object]]]:
        return [(name, self.assessment[name]) for name in ("representative", "complex", "verifiable")]

    @property
    def blocked_by_rules(self) -> bool:
        return any(finding["severity"] == "block" for finding in self.findings or ())

    @property
    def asks_for_revision(self) -> bool:
        """A blocking rule decides alone, whatever a model says."""
        return self.blocked_by_rules or self.verdict in (Rating.MINOR_REVISION, Rating.MAJOR_REVISION)

    @property
    def lets_through(self) -> bool:
        return self.overridden_by is not None or (self.finished_at is not None and not self.asks_for_revision)
