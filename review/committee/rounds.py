"""Where the vote on a task stands, and the order in which a reviewer meets the tasks."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import Prefetch, QuerySet

from portal.models import Person, Role, State, Task, TaskVersion
from review.committee.conflicts import COMMITTEE, conflict
from review.models import Solve, Verdict, Vote


@dataclass(frozen=True)
class Round:
    """The vote on a task's current version."""

    task: Task
    version: TaskVersion
    votes: list[Vote]
    members: list[Person]  # those free of conflict
    solving: frozenset[int] = frozenset()  # who must not look at the task until their blind solve has ended

    @property
    def quorum(self) -> int:
        return max(settings.QUORUM, 1)

    @property
    def counted(self) -> list[Vote]:
        return [vote for vote in self.votes if vote.verdict]

    @property
    def has_quorum(self) -> bool:
        """Voting ends here. If the task is still at the committee, the votes are split or a blind solve holds it."""
        return len(self.counted) >= self.quorum

    @property
    def agrees_to_accept(self) -> bool:
        return self.has_quorum and all(vote.verdict == Verdict.ACCEPT for vote in self.counted)

    @property
    def is_split(self) -> bool:
        return self.has_quorum and not self.agrees_to_accept

    @property
    def kept_from_voting(self) -> list[Person]:
        return [] if self.has_quorum else [member for member in self.members if member.pk in self.solving]

    @property
    def yet_to_vote(self) -> list[Person]:
        away = {vote.reviewer_id for vote in self.votes} | self.solving
        return [] if self.has_quorum else [member for member in self.members if member.pk not in away]

    @property
    def chairs(self) -> list[Person]:
        return [member for member in self.members if member.has_role(Role.CHAIR) and member.pk not in self.solving]

    @property
    def warning(self) -> str:
        if self.is_split and not any(member.has_role(Role.CHAIR) for member in self.members):
            return "The votes are split, and no chair is free of conflict. Appoint another."
        if (reachable := len(self.counted) + len(self.yet_to_vote) + len(self.kept_from_voting)) < self.quorum:
            return (
                f"A quorum of {self.quorum} is impossible: after conflicts and abstentions, at most {reachable} can "
                "vote. An operator has to add a reviewer."
            )
        return ""


def round_of(task: Task) -> Round:
    return _rounds(Task.objects.filter(pk=task.pk))[0]


def open_rounds() -> list[Round]:
    return _rounds(Task.objects.filter(state=State.COMMITTEE).order_by("state_since"))


def _rounds(tasks: QuerySet[Task]) -> list[Round]:
    members = list(Person.objects.holding(*COMMITTEE).prefetch_related("grants"))
    tasks = tasks.select_related("author", "current__subdomain").prefetch_related(
        "claims", "recusals", "current__votes", Prefetch("solves", Solve.objects.filter(status__in=Solve.OPEN))
    )
    return [
        Round(
            task,
            task.current,
            list(task.current.votes.all()),
            [member for member in members if not conflict(member, task)],
            frozenset(solve.solver_id for solve in task.solves.all()),
        )
        for task in tasks
        if task.current
    ]


def queue_of(reviewer: Person, rounds: list[Round]) -> list[Round]:
    """Their own field first, then the fewest votes, then the longest wait. What they skipped comes last."""
    expertise = set(reviewer.expertise.values_list("pk", flat=True))
    skipped = {skip.version_id: place for place, skip in enumerate(reviewer.skips.order_by("at"), start=1)}

    def order(each: Round) -> tuple[int, bool, int, datetime]:
        return (
            skipped.get(each.version.pk, 0),
            each.version.subdomain_id not in expertise,
            len(each.counted),
            each.task.state_since,
        )

    return sorted((each for each in rounds if reviewer in each.yet_to_vote), key=order)


def splits_for(chair: Person, rounds: list[Round]) -> list[Round]:
    return [each for each in rounds if each.is_split and chair in each.chairs]
