"""Which grades count on the boards of a release and set."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from leaderboard.models import Entry, Grade, OwedGrade, Release
from leaderboard.models.attempts import OwedGrades


def counted_grades(release: Release, task_set: str) -> QuerySet[Grade]:
    """An imported run that had no score counts as 0, unless another has replaced it."""
    return Grade.objects.filter(_counts(release, task_set)).exclude(score=None, attempt__recording__replaced=True)


def owed_grades(release: Release, task_set: str) -> OwedGrades:
    return OwedGrade.objects.filter(_counts(release, task_set))


def why_unranked(entry: Entry, release: Release, task_set: str) -> str:
    """A sentence for the public, which names no task. Empty for an entry that waits for nothing."""
    owed = owed_grades(release, task_set).filter(attempt__entry=entry)
    if owed.troubled().exists():
        return "Waiting on a failure of our grader, which is not the agent's fault."
    return "Being graded." if owed.exists() else ""


def _counts(release: Release, task_set: str) -> Q:
    """Attempts carry over to later releases but never back, so that an old link keeps its numbers."""
    made_in_time = Q(attempt__release=release)
    if release.number:
        made_in_time |= Q(attempt__release__number__lt=release.number)
    # Not `version__in`: SQLite would then try every listed version against every attempt.
    listed = release.listings.filter(set=task_set, task=OuterRef("version__task"), version=OuterRef("version"))
    return made_in_time & Q(Exists(listed))
