"""Work graded by the checks that its answer key suggests, with nothing adjusted."""

from evaluation.grading import grade
from evaluation.proposal import propose_grading
from evaluation.results import Picture, Table
from tests.evaluation.building import build_task, write_files


def proposal_for(folder, key):
    return propose_grading(write_files(folder / "task" / "reference", key))


def proposed_task(folder, key, prompt="", **changes):
    """`key` is {name: content}. `changes` are keys that the expert sets in each check."""
    proposal = proposal_for(folder, key)
    assert proposal.checks, proposal.notes
    checks = [each.check.to_dict() | changes for each in proposal.checks]
    return build_task(folder / "task", checks, prompt=f"Write output/{', output/'.join(key)}. {prompt}")


def as_proposed(folder, key, output, **changes):
    """The worst check's result."""
    result = grade(proposed_task(folder, key, **changes), write_files(folder / "output", output))
    return min(result.checks, key=lambda check: check.score)


def pictures_in(result):
    return [each.title for each in result.evidence if isinstance(each, Picture)]


def rows_in(result):
    return [row for each in result.evidence if isinstance(each, Table) for row in each.rows]
