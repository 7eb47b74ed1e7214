"""What a run that is not whole means for the boards."""

from django.db.models import QuerySet

from leaderboard.boards.figures import NO_OUTPUT, Figures
from leaderboard.models import Entry, Grade, PlannedAttempt, Release, Trust


def settled(entry: Entry, release: Release, grades: QuerySet[Grade]) -> tuple[QuerySet[Grade], Figures]:
    """The grades to rank by, and what stands for a variant that has none.

    We choose what an agent is run on here, so a variant that is not run, or has repeats to come, is unknown and not 0.
    """
    if entry.trust != Trust.RUN_HERE:
        return grades, NO_OUTPUT
    awaited = PlannedAttempt.objects.awaited().filter(campaign__agent__entry=entry, campaign__release=release)
    return grades.exclude(attempt__variant__in=awaited.values("variant")), Figures()
