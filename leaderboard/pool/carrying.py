"""What a release inherits: the outputs made for the same work, and the entries that have met all of its tasks."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from leaderboard.entries.grading import lacking_grades, owe
from leaderboard.models import Attempt, Entry, Listing, Participation, Release, TaskSet
from leaderboard.pool.seals import work_digest
from portal.models import TaskVersion

Work = tuple[int, str]  # a task, and the digest of what the agent sees of it


def work_digests(versions: Sequence[TaskVersion]) -> dict[int, str]:
    """By version. Only one that was never listed has its files read."""
    known = dict(Listing.objects.values_list("version", "work").order_by().distinct())
    return {version.pk: known.get(version.pk) or work_digest(version) for version in versions}


def outputs_to_regrade(version: TaskVersion, work: str) -> QuerySet[Attempt]:
    """An output answers a corrected task only if the agent was given the very same prompt and files."""
    alike = Listing.objects.filter(task=version.task_id, work=work).exclude(version=version).values("version")
    return Attempt.objects.filter(variant__version__in=alike, output__isnull=False, release__number__isnull=False)


def carry_into(release: Release, entries: QuerySet[Entry]) -> None:
    """Bring what these entries did in earlier releases into one of the series. Doing it again adds nothing."""
    corrected = release.listings.filter(task__in=_other_versions(release).values("task")).select_related("version")
    debts = []
    for listing in corrected:
        outputs = outputs_to_regrade(listing.version, listing.work).filter(entry__in=entries)
        debts += lacking_grades(outputs.filter(release__number__lt=release.number), listing.version)
    owe(debts)
    met = _work_met(Participation.objects.filter(entry__in=entries, release__number__lt=release.number))
    for task_set in TaskSet.values:
        if asked := _work_in(release.pk, task_set):
            joining = (
                Participation(entry_id=each, release=release, set=task_set) for each in met if asked <= met[each]
            )
            Participation.objects.bulk_create(joining, ignore_conflicts=True)


def _other_versions(release: Release) -> QuerySet[Listing]:
    return Listing.objects.exclude(version__in=release.listings.values("version"))


def _work_met(participations: QuerySet[Participation]) -> dict[int, set[Work]]:
    """By entry. It has met every task of a set that it took part in, whether or not it gave an output."""
    entrants = defaultdict(list)
    for entry, release, task_set in participations.values_list("entry", "release", "set"):
        entrants[release, task_set].append(entry)
    met: dict[int, set[Work]] = defaultdict(set)
    for (release, task_set), entries in entrants.items():
        work = _work_in(release, task_set)
        for entry in entries:
            met[entry] |= work
    return met


def _work_in(release: int, task_set: str) -> set[Work]:
    return set(Listing.objects.filter(release=release, set=task_set).values_list("task", "work"))
