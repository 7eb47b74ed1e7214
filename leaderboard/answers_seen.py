"""Who may know a task's answer from agents' attempts, and so cannot solve it blind."""

from evaluation.results import PASS_MARK
from leaderboard.models import Attempt
from leaderboard.runs.access import recordings_for
from portal.models import Person, Task
from review.solves.eligibility import Bars


def people_who_saw_answers(task: Task) -> Bars:
    attempts = Attempt.objects.filter(variant__version__task=task)
    yield Person.objects.filter(pk__in=attempts.values("entry__owner")), "an agent of their own that has tried the task"
    if recordings_for(None).filter(attempt__in=attempts.filter(grades__score__gte=PASS_MARK)).exists():
        yield Person.objects.all(), "a passing attempt that anyone can read"
