"""How often a person may have outputs graded. Each grading tells them something of the answer keys."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from leaderboard.models import Grade, OwedGrade, Submission
from portal.models import Person, Role
from portal.refusals import Refused

WINDOW = timedelta(hours=24)


@dataclass(frozen=True)
class Quota:
    limit: int
    left: int
    resets_at: datetime | None  # when the next one comes back


def quota_of(person: Person) -> Quota | None:
    """None for an operator, who may read the answer keys anyway."""
    if person.has_role(Role.OPERATOR):
        return None
    limit = settings.SUBMISSIONS_PER_DAY
    spent = _spent_at(person)[:limit]
    return Quota(limit, limit - len(spent), spent[-1] + WINDOW if spent else None)


def require_quota(person: Person) -> None:
    """Call it in the transaction that spends one."""
    Person.objects.select_for_update(no_key=True).get(pk=person.pk)
    quota = quota_of(person)
    if quota is None or quota.left:
        return
    if quota.resets_at is None:
        raise Refused("This site is taking no submissions for now.", status=403)
    raise Refused(
        f"You have used your {quota.limit} submissions for the last 24 hours. "
        f"The next is yours on {timezone.localtime(quota.resets_at):%d %b at %H:%M %Z}. Checks are still free.",
        status=429,
        retry_seconds=math.ceil((quota.resets_at - timezone.now()).total_seconds()),
    )


def _spent_at(person: Person) -> list[datetime]:
    """Newest first. A refused zip, a duplicate, and anything that met a failure of ours cost nothing."""
    recent = person.submissions.filter(submitted_at__gt=timezone.now() - WINDOW)
    counted = recent.filter(Q(status=Submission.Status.ACCEPTED) | Q(status=Submission.Status.READING, job__error=""))
    delayed = OwedGrade.objects.troubled().filter(attempt__submission=OuterRef("pk"))
    ruled = Grade.objects.exclude(ruling="").filter(attempt__submission=OuterRef("pk"))
    times = counted.exclude(Exists(delayed) | Exists(ruled)).values_list("submitted_at", flat=True)
    imports = person.run_imports.filter(created_at__gt=timezone.now() - WINDOW, problem="", job__error="")
    return sorted([*filter(None, times), *imports.values_list("created_at", flat=True)], reverse=True)
