"""Stopping the attempts that a run has not made yet."""

from django.db import transaction
from django.utils import timezone

from leaderboard.boards.updating import entry_changed
from leaderboard.labs import notices
from leaderboard.labs.keys import forget_unused_keys
from leaderboard.models import Campaign, RunRequest
from portal import jobs
from portal.events import record
from portal.models import Person


@transaction.atomic
def cancel_unmade(by: Person | None, campaign: Campaign) -> bool:
    """Finished attempts stay. Those under way are stopped, and count for nothing. False if the run had ended."""
    campaign = Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
    if campaign.cancelled_at or not (unmade := campaign.planned.unmade().select_related("job")):
        return False
    for planned in unmade:
        jobs.cancel(planned.job)
    Campaign.objects.filter(pk=campaign.pk).update(cancelled_at=timezone.now(), paused_because="")
    forget_unused_keys()
    record("run-cancelled", f"Cancelled the run of {campaign.agent} on {campaign.scope}", by, run=campaign.pk)
    if request := RunRequest.objects.filter(campaign=campaign).exclude(by=by).first():
        notices.tell_cancelled(request)
    entry_changed(campaign.agent.entry)
    return True
