"""Publishing a table of reported figures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time

from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone

from evaluation.readers.tables import fold
from leaderboard.access import require_operator
from leaderboard.boards.figures import Figures
from leaderboard.boards.reported.table import NAMES, Report, read_reports
from leaderboard.boards.slices import OVERALL, TIERS, Slice
from leaderboard.boards.updating import grouped, mark_changed, standing_on
from leaderboard.models import Board, Entry, Release, Standing, TaskSet, Trust
from portal.events import record
from portal.models import Person
from portal.refusals import Refused


@dataclass(frozen=True)
class Source:
    """Who reported the figures, and on how many tasks."""

    slug: str
    name: str
    credit: str
    tier_sizes: dict[str, int]
    credit_url: str = ""


@dataclass(frozen=True)
class Imported:
    release: Release
    created: int
    unchanged: int
    ignored_columns: Sequence[str]

    def __str__(self) -> str:
        ignored = f" These columns were not used: {', '.join(self.ignored_columns)}." if self.ignored_columns else ""
        added = f"{self.created} {pluralize(self.created, 'entry,entries')}"
        return f"{self.release}: {added} added, {self.unchanged} there already.{ignored}"


def size_field(tier: str) -> str:
    """The form's field for a tier's size."""
    return f"{tier.replace('-', '_')}_tasks"


def import_reported(operator: Person | None, source: Source, content: bytes, file_name: str) -> Imported:
    """A second import may add entries to the release, but changes no figure, since people may have cited it."""
    if operator:
        require_operator(operator)
    table = read_reports(content, file_name)
    _refuse_wrong_sizes(source.tier_sizes, table.reports)
    with transaction.atomic():
        board = _board_for(operator, source)
        mark_changed(board)
        held = {_identity(each.entry): each for each in board.standings.select_related("entry")}
        created = sum(_add(board, report, held) for report in table.reports)
        if created:
            record("figures-imported", f"Imported reported figures into {board.release}", operator, entries=created)
    return Imported(board.release, created, len(table.reports) - created, table.ignored_columns)


def _refuse_wrong_sizes(sizes: dict[str, int], reports: Sequence[Report]) -> None:
    for tier, label in TIERS.items():
        if tier not in sizes and any(tier in report.by_tier for report in reports):
            raise Refused(f"The table has {label} figures, so say how many tasks they cover.", field=size_field(tier))
        if OVERALL in sizes and sizes.get(tier, 0) > sizes[OVERALL]:
            raise Refused(f"{label} cannot have more tasks than there are overall.", field=size_field(tier))


def _board_for(operator: Person | None, source: Source) -> Board:
    stated = {name: value for name, value in vars(source).items() if name != "slug"}
    new = {**stated, "kind": Release.Kind.REPORTED, "published_by": operator}
    release, _ = Release.objects.get_or_create(slug=source.slug, defaults=new)
    if release.kind != Release.Kind.REPORTED:
        raise Refused(f"“{source.slug}” is graded here. Reported figures need a release of their own.", field="slug")
    if release.tier_sizes != source.tier_sizes:
        raise Refused(f"“{source.slug}” was reported on other numbers of tasks. Choose a new slug.", field="slug")
    if (release.name, release.credit, release.credit_url) != (source.name, source.credit, source.credit_url):
        raise Refused(f"“{source.slug}” has another name or credit. Give the same, or a new slug.", field="slug")
    if re.fullmatch(r"release-\d+", source.slug):
        raise Refused(f"“{source.slug}” is kept for this site's own releases. Choose another slug.", field="slug")
    sizes = {Slice(tier).key: size for tier, size in source.tier_sizes.items()}
    return Board.objects.get_or_create(release=release, set=TaskSet.PUBLIC, defaults={"sizes": sizes})[0]


def _add(board: Board, report: Report, held: dict[tuple[str, ...], Standing]) -> bool:
    entry = Entry(trust=Trust.REPORTED, **report.names)
    figures = {Slice(tier): each for tier, each in report.by_tier.items()}
    if earlier := held.get(_identity(entry)):
        if figures != _figures_of(earlier):
            raise Refused(
                f"Nothing was imported. {entry} would be in this release twice, with different figures. "
                "Tell the two apart by a column named effort, or import a correction as a new release.",
                field="file",
            )
        return False
    entry.save()
    day = report.day and timezone.make_aware(datetime.combine(report.day, time()))
    held[_identity(entry)] = board.standings.create(entry=entry, figures=grouped(figures), achieved_at=day)
    return True


def _figures_of(standing: Standing) -> dict[Slice, Figures]:
    return {part: figures for part in map(Slice, TIERS) if (figures := standing_on(standing, part)) != Figures()}


def _identity(entry: Entry) -> tuple[str, ...]:
    return tuple(fold(getattr(entry, name)) for name in NAMES)
