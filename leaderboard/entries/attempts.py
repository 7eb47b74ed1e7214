"""Adding attempts to an entry, wherever their outputs came from."""

from collections.abc import Sequence

from django.db import transaction

from leaderboard.boards.updating import entry_changed
from leaderboard.entries.grading import owe
from leaderboard.models import Attempt, Entry, OwedGrade, Participation, Release
from leaderboard.pool.carrying import carry_into
from leaderboard.pool.releases import hold_current_release


@transaction.atomic
def add_attempts(entry: Entry, release: Release, task_set: str, attempts: Sequence[Attempt]) -> None:
    """Store attempts, each given its variant and output, and have them graded."""
    for attempt in attempts:
        attempt.entry, attempt.release = entry, release
    Attempt.objects.bulk_create(attempts)
    owe([OwedGrade(attempt=attempt, version_id=attempt.variant.version_id) for attempt in attempts])
    take_part(entry, release, task_set)


@transaction.atomic
def take_part(entry: Entry, release: Release, task_set: str) -> None:
    """Put an entry on the boards of a release, and of any that was published while its outputs were on their way."""
    hold_current_release()
    Participation.objects.get_or_create(entry=entry, release=release, set=task_set)
    if release.number:
        for later in Release.objects.filter(number__gt=release.number).order_by("number"):
            carry_into(later, Entry.objects.filter(pk=entry.pk))
    entry_changed(entry)
