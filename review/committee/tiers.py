"""The tiers that reviewers proposed, for whoever plans a release."""

from collections import Counter
from collections.abc import Iterable

from portal.models import TaskVersion
from review.models import Vote


def proposed_tiers(versions: Iterable[TaskVersion]) -> dict[int, Counter[str]]:
    """By version id. A vote counts here only once its version is decided, since until then it is hidden."""
    tiers: dict[int, Counter[str]] = {version.pk: Counter() for version in versions}
    votes = Vote.objects.filter(version__in=tiers, version__decision__isnull=False).exclude(tier="")
    for version, tier in votes.values_list("version", "tier"):
        tiers[version][tier] += 1
    return tiers
