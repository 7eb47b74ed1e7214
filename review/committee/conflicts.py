"""Who may not vote on a task."""

import re

from portal.models import Person, Role, Task
from review.committee.organisations import same_organisation
from review.models import Recusal

COMMITTEE = (Role.REVIEWER, Role.CHAIR)
DECLARED = "You declared a conflict of interest."


def conflict(reviewer: Person, task: Task) -> str:
    """Why this person may not judge the task, in words for them; empty if they may."""
    if reviewer == task.author:
        return "You wrote this task."
    if any(claim.engineer_id == reviewer.pk for claim in task.claims.all()):
        return "You worked on this task as its engineer."
    if task.author and same_organisation(reviewer.organisation, task.author.organisation):
        return "The author is from your organisation."
    if task.author and (_declares(reviewer, task.author) or _declares(task.author, reviewer)):
        return "A conflict of interest is declared between you and the author."
    return next((recusal.reason for recusal in task.recusals.all() if recusal.reviewer_id == reviewer.pk), "")


def note_conflicts(task: Task) -> None:
    """Write down today's conflicts, so that editing a profile afterwards lifts none."""
    found = {member: conflict(member, task) for member in Person.objects.holding(*COMMITTEE)}
    recusals = [Recusal(task=task, reviewer=member, reason=reason) for member, reason in found.items() if reason]
    Recusal.objects.bulk_create(recusals, ignore_conflicts=True)


def _declares(person: Person, other: Person) -> bool:
    addresses = re.findall(r"[\w.+'-]+@[\w.-]*\w", person.conflicts.lower())
    return other.email.lower() in addresses or any(
        same_organisation(line, other.organisation) or same_organisation(line, other.name)
        for line in person.conflicts.splitlines()
    )
