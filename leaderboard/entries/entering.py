"""Making an entry, and taking one back."""

from django.db import transaction
from django.utils import timezone

from leaderboard.access import ENTRANTS
from leaderboard.boards.updating import entry_changed
from leaderboard.models import Entry, Submission, Trust
from portal.events import record
from portal.models import Person, Role
from portal.refusals import Refused


@transaction.atomic
def create_entry(owner: Person, harness: str, model: str, effort: str = "", organisation: str = "") -> Entry:
    """The same agent again is the same entry, or its runs could be listed apart and the best of them cited."""
    if not owner.has_role(*ENTRANTS):
        raise Refused("Only an agent developer can make an entry.", status=403)
    names = [" ".join(name.split()) for name in (harness, model, effort, organisation or owner.organisation)]
    Person.objects.select_for_update(no_key=True).get(pk=owner.pk)
    for entry in owner.entries.filter(trust=Trust.GRADED_HERE):
        if _folded(entry.harness, entry.model, entry.effort, entry.organisation) == _folded(*names):
            return entry
    harness, model, effort, organisation = names
    entry = Entry.objects.create(owner=owner, harness=harness, model=model, effort=effort, organisation=organisation)
    record("entry-created", f"Made the entry {entry}", owner, entry=entry.pk)
    return entry


@transaction.atomic
def delete_entry(person: Person, entry: Entry) -> None:
    entry = held_open(person, entry)
    if has_submitted(entry):
        raise Refused("This entry has submitted outputs, so it cannot be deleted. You can withdraw it.", status=409)
    record("entry-deleted", f"Deleted the entry {entry}", person, entry=entry.pk)
    entry.delete()


@transaction.atomic
def withdraw_entry(person: Person, entry: Entry, reason: str) -> None:
    """It takes no more outputs. Its results stay on the boards, with the reason beside them."""
    entry = held_open(person, entry)
    if not reason.strip():
        raise Refused("Say why. The reason is shown with the entry.", field="reason")
    Entry.objects.filter(pk=entry.pk).update(withdrawn_at=timezone.now(), withdrawal_reason=reason)
    record("entry-withdrawn", f"Withdrew the entry {entry}: {reason}", person, entry=entry.pk)
    entry_changed(entry)


def has_submitted(entry: Entry) -> bool:
    under_way = entry.submissions.filter(status=Submission.Status.READING, submitted_at__isnull=False)
    return entry.participations.exists() or under_way.exists()


def held_open(person: Person, entry: Entry) -> Entry:
    """The entry as it is now, locked, provided that this person may still change it."""
    if entry.owner_id != person.pk and not person.has_role(Role.OPERATOR):
        raise Refused("This entry is somebody else's.", status=403)
    entry = Entry.objects.select_for_update(no_key=True).get(pk=entry.pk)
    if entry.withdrawn_at:
        raise Refused("This entry has been withdrawn.", status=409)
    return entry


def _folded(*names: str) -> list[str]:
    return [name.casefold() for name in names]
