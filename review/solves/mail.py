"""Mail about a blind solve. As at the gates, it gives a link and no score or finding."""

from portal import mail
from portal.models import Person, Role, State, Task
from review.committee.rounds import round_of
from review.handover import tell
from review.solves.models import Solve


def tell_solver(solve: Solve, headline: str, news: str) -> None:
    title, path = solve.version.title, solve.get_absolute_url()
    addresses = [solve.solver.email] if solve.solver.is_active else []
    mail.send(addresses, f"{headline}: {title}", "review/news.txt", title=title, news=news, path=path)


def tell_asker(solve: Solve, headline: str, news: str, *, but: Person | None = None) -> None:
    tell({solve.asked_by} - {but}, solve.task, headline, news)


def tell_deciders(task: Task, headline: str, news: str, *also: Person) -> None:
    """The task's last engineer and, past the dry-run, the chairs. With none of them, the operators."""
    people = set(also)
    if claim := task.claims.order_by("pk").last():
        people.add(claim.engineer)
    if task.state in (State.COMMITTEE, State.ACCEPTED):
        people.update(round_of(task).chairs or Person.objects.holding(Role.OPERATOR))
    solving = {solve.solver for solve in task.solves.filter(status__in=Solve.OPEN)}
    tell(people - solving - {task.author}, task, headline, news)


def call_to_vote(solve: Solve) -> None:
    """A reviewer was kept from the vote while their solve was open."""
    if solve.task.state == State.COMMITTEE and solve.solver in round_of(solve.task).yet_to_vote:
        tell([solve.solver], solve.task, "Vote wanted", "A task waits for your vote.", route="ballot")
