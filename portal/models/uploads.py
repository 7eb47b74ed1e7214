import uuid

from django.db import models


class Upload(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey("Person", models.CASCADE, related_name="uploads")

    def __str__(self) -> str:
        return str(self.id)


class UploadPart(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")

    def __str__(self) -> str:
        return str(self.pk)
