"""Changing one's email address. It stands apart from the other forms, which django-allauth's own forms import."""

from allauth.account.forms import AddEmailForm
from allauth.account.models import EmailAddress
from django import forms


class NewAddressForm(AddEmailForm):
    def clean_email(self) -> str:
        """django-allauth drops an unconfirmed address when another is added, which would leave the person with none."""
        if not EmailAddress.objects.get_verified(self.user):
            raise forms.ValidationError("Confirm your present address first.")
        return super().clean_email()
