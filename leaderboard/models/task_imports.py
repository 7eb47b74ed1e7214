from django.db import models
from django.utils import timezone


class TaskImport(models.Model):
    """One uploaded zip of private tasks."""

    by = models.ForeignKey("portal.Person", models.PROTECT, related_name="+")
    author = models.ForeignKey("portal.Person", models.PROTECT, related_name="+")
    upload_key = models.CharField(max_length=200, unique=True, help_text="The id of its upload, which it outlives.")
    file_name = models.CharField(max_length=255, blank=True)
    job = models.OneToOneField("portal.Job", models.PROTECT, related_name="+")
    report = models.JSONField(null=True)
    problem = models.TextField(blank=True, help_text="Why the whole zip was refused.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.file_name or f"Import {self.pk}"
