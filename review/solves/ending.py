"""Ending a solve before its work is handed in. Such a solve has no score and counts nowhere."""

from django.db import transaction
from django.utils import timezone

from portal import jobs
from portal.events import record
from portal.models import Person, Task
from review.solves.mail import call_to_vote, tell_asker, tell_solver
from review.solves.models import Solve

NEWS = {
    Solve.Status.DECLINED: "{} declined the blind solve",
    Solve.Status.WITHDRAWN: "The request to {} for a blind solve was withdrawn",
    Solve.Status.VOID: "The blind solve by {} is void",
}


@transaction.atomic
def end(solve: Solve, status: Solve.Status, why: str, actor: Person | None = None) -> None:
    """Does nothing if the solve has moved on since it was read. The solver reads `why`."""
    as_read = Solve.objects.filter(pk=solve.pk, status=solve.status)
    if not as_read.update(status=status, problem=why, since=timezone.now()):
        return
    solve.status, solve.problem, news = status, why, NEWS[status].format(solve.solver)
    if solve.job:
        jobs.cancel(solve.job)
    record(f"solve-{status}", news, actor, task=solve.task, version=solve.version, solve=solve.pk)
    tell_asker(solve, "Blind solve ended", f"{news}.", but=actor)
    if actor != solve.solver:
        tell_solver(solve, "Blind solve ended", f"You need not work on this task any more. {why} Thank you.")
    call_to_vote(solve)


def void(solve: Solve, cause: str) -> None:
    end(solve, Solve.Status.VOID, f"The solve cannot count as blind because of {cause}.")


def void_after_a_look(person: Person, task: Task) -> None:
    for solve in task.solves.filter(solver=person, status__in=Solve.AWAITED):
        void(solve, "a logged look at the answer key")
