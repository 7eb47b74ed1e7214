"""Entries by clusters."""

from dataclasses import dataclass
from math import ceil

from leaderboard.boards.figures import Figures
from leaderboard.boards.ranking import Ranking, Row
from leaderboard.models import Entry
from portal.models import Cluster

MAX_ROWS = 20
SHADES = 5


@dataclass(frozen=True)
class Column:
    cluster: Cluster
    tasks: int
    left: float
    width: float

    @property
    def middle(self) -> float:
        return self.left + self.width / 2

    @property
    def short_name(self) -> str:
        return self.cluster.name.partition(" & ")[0]


@dataclass(frozen=True)
class Cell:
    column: Column
    rate: float

    @property
    def shade(self) -> int:
        """0 is for no pass at all."""
        return ceil(round(self.rate * SHADES, 9))


@dataclass(frozen=True)
class HeatMap:
    columns: list[Column]
    rows: list[tuple[Entry, list[Cell]]]
    not_drawn: int


def heat_map(ranking: Ranking) -> HeatMap | None:
    part, rows = ranking.choice.slice, ranking.ranked[:MAX_ROWS]
    sizes = {cluster: ranking.size_of(part._replace(cluster=cluster.code)) for cluster in Cluster.objects.all()}
    held = [cluster for cluster in sizes if sizes[cluster]]
    if not (rows and held):
        return None
    columns = [Column(cluster, sizes[cluster], at / len(held), 1 / len(held)) for at, cluster in enumerate(held)]
    return HeatMap(columns, [(row.entry, _cells(row, columns)) for row in rows], len(ranking.ranked) - len(rows))


def _cells(row: Row, columns: list[Column]) -> list[Cell]:
    return [Cell(column, Figures(*row.clusters[column.cluster.code]).pass_rate or 0) for column in columns]
