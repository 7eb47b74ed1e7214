from typing import Any

from django import forms

from leaderboard.boards.reported.importing import Imported, Source, import_reported, size_field
from leaderboard.boards.reported.table import MAX_BYTES
from leaderboard.boards.slices import TIERS
from portal.models import Person


class ReportedForm(forms.Form):
    """For the page and the command alike."""

    file = forms.FileField(label="The table", help_text="CSV or Excel, with a row for each agent.")
    name = forms.CharField(label="Name of the release", max_length=100)
    slug = forms.SlugField(help_text="Its name in addresses, such as spring-survey.", max_length=60)
    credit = forms.CharField(
        help_text="Who measured these figures. It is shown above them.",
        max_length=1000,
        widget=forms.Textarea({"rows": 3}),
    )
    credit_url = forms.URLField(
        label="Link to the source (optional)", max_length=200, required=False, assume_scheme="https"
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for tier, label in TIERS.items():
            size = forms.IntegerField(label=f"Tasks in {label}", min_value=1, max_value=10**6, required=False)
            self.fields[size_field(tier)] = size

    def save(self, operator: Person | None) -> Imported:
        given, file = self.cleaned_data, self.cleaned_data["file"]
        sizes = {tier: size for tier in TIERS if (size := given[size_field(tier)])}
        source = Source(given["slug"], given["name"], given["credit"], sizes, given["credit_url"])
        return import_reported(operator, source, file.read(MAX_BYTES + 1), file.name)
