from django.db import models


class Invitation(models.Model):
    email = models.EmailField()
    invited_by = models.ForeignKey("Person", models.PROTECT, related_name="invitations")

    def __str__(self) -> str:
        return self.email


class Application(models.Model):
    email = models.EmailField()

    def __str__(self) -> str:
        return self.email
