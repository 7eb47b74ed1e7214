from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.http import QueryDict

from leaderboard.models import TaskSet
from leaderboard.pool.members import Member
from leaderboard.pool.plans import Placement, Plan
from portal.refusals import Refused
from review.models import Tier


class PublishingForm(forms.Form):
    name = forms.CharField(max_length=100, required=False, help_text="By default, “Release” and its number.")
    changelog = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Public, in Markdown, so name no private task. The list of changes is added for you.",
    )

    def worded(self, plan: Plan) -> Plan:
        return replace(plan, name=self.cleaned_data["name"], changelog=self.cleaned_data["changelog"])

    def require_previewed(self, plan: Plan) -> None:
        if self.data.get("fingerprint") != plan.fingerprint:
            raise Refused("This is not what you previewed, so nothing was published. Look it over again.", status=409)


class SeedForm(forms.Form):
    seed = forms.CharField(max_length=100, required=False, help_text="The same pool and seed give the same draw.")


@dataclass(frozen=True)
class Row:
    member: Member
    set: str
    tiers: Sequence[str]


class PlacingForm(PublishingForm):
    """Each task's set and tiers. The template draws those fields itself: 6,000 widgets would take seconds."""

    def __init__(self, data: QueryDict | None, members: Sequence[Member], proposed: Sequence[Placement]) -> None:
        super().__init__(data)
        self.members = members
        self.proposed = {each.version.pk: each for each in proposed}
        for member in members:
            self.fields[f"set-{member.version.pk}"] = forms.ChoiceField(choices=TaskSet.choices, required=False)
            self.fields[f"tiers-{member.version.pk}"] = forms.MultipleChoiceField(choices=Tier.choices, required=False)

    @property
    def rows(self) -> Iterator[Row]:
        for member in self.members:
            proposed = self.proposed.get(member.version.pk) or member.placed("")
            if self.is_bound and (chosen := self._value("set", member)) is not None:
                yield Row(member, chosen, self._value("tiers", member))
            else:
                yield Row(member, "" if self.is_bound else proposed.set, proposed.tiers)

    @property
    def placements(self) -> list[Placement]:
        return [Placement(row.member.version, row.set, row.tiers) for row in self.rows if row.set]

    def _value(self, kind: str, member: Member) -> Any:
        return self[f"{kind}-{member.version.pk}"].data
