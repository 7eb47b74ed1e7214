"""The results published in the paper that this site implements."""

from pathlib import Path

from leaderboard.boards.reported.importing import Source, import_reported
from leaderboard.models import Release
from portal.models import Person

TABLE = Path(__file__).parents[2] / "data" / "ale-paper.csv"
PAPER = Source(
    slug="ale-paper",
    name="The ALE paper",
    credit=(
        "Published in Agents’ Last Exam (Sun et al., arXiv:2606.05405), and taken from summaries of that paper. "
        "The overall count of 152 tasks is inferred from its rates, and the intervals are ours."
    ),
    credit_url="https://arxiv.org/abs/2606.05405",
    tier_sizes={"overall": 152, "near-term": 67, "full-spectrum": 55, "last-exam": 38},
)


def load_paper_results(operator: Person | None = None) -> Release:
    return import_reported(operator, PAPER, TABLE.read_bytes(), TABLE.name).release
