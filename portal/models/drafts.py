from django.db import models


class Draft(models.Model):
    """The author's working copy of a task. Nobody else sees it."""

    task = models.OneToOneField("Task", models.CASCADE, primary_key=True, related_name="draft")
    title = models.CharField(max_length=200)
    subdomain = models.ForeignKey("Subdomain", models.PROTECT, null=True, blank=True, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.title


class DraftFile(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="files")
    path = models.TextField(help_text="Within the task folder, such as input/quotes.csv.")
    blob = models.ForeignKey("Blob", models.PROTECT, related_name="+")

    class Meta:
        ordering = ["path"]
        constraints = [models.UniqueConstraint(fields=["draft", "path"], name="one_draft_file_at_a_path")]

    def __str__(self) -> str:
        return self.path
