"""The end of a run that a lab asked for."""

from django.db import transaction
from django.utils import timezone

from leaderboard.labs import notices
from leaderboard.labs.keys import forget_unused_keys
from leaderboard.models import PlannedAttempt, RunRequest


@transaction.atomic
def end_whole_runs() -> None:
    """Call it once an attempt is stored. The schedule does too, for a worker that died in between."""
    forget_unused_keys()
    open_runs = RunRequest.objects.filter(campaign__isnull=False, ended_at=None)
    for request in open_runs.exclude(campaign__in=PlannedAttempt.objects.unmade().values("campaign")):
        if open_runs.filter(pk=request.pk).update(ended_at=timezone.now()):
            notices.tell_end(request)
