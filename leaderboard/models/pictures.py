from django.db import models


class TaskPicture(models.Model):
    """What the gallery shows for a public version. One that is deleted is drawn again."""

    version = models.OneToOneField("portal.TaskVersion", models.CASCADE, primary_key=True, related_name="+")
    svg = models.TextField()

    def __str__(self) -> str:
        return f"The picture of version {self.pk}"
