"""The job that reads a submission's zip, and accepts it if it is meant to be graded."""

import hashlib

from leaderboard.entries.attempts import add_attempts
from leaderboard.entries.delivery import Delivery, unpack_delivery
from leaderboard.models import Attempt, Entry, Submission
from leaderboard.pool.inputs import listings_in
from leaderboard.pool.releases import hold_current_release
from portal.events import record
from portal.jobs import Run
from portal.models import Blob, Upload
from portal.refusals import Refused
from portal.storable import storable

Status = Submission.Status


def read_submission(run: Run, submission: int) -> None:
    read = Submission.objects.filter(pk=submission).first()
    if read is None:  # a check whose entry has been deleted
        return
    try:
        archive, listings = read.archive or _take_upload(read), listings_in(read.release, read.set)
        delivery = unpack_delivery(archive, listings, inspect=not read.submitted_at, progress=run.progress)
    except Refused as refusal:
        with run.finishing():
            if _hold(read):
                Submission.objects.filter(pk=submission).update(status=Status.REFUSED, problem=str(refusal))
        return
    with run.finishing():
        if _hold(read):
            _conclude(Submission.objects.get(pk=submission), delivery)


def _hold(submission: Submission) -> bool:
    """Keep a confirmation from crossing with this verdict. False if the entry has been deleted meanwhile."""
    hold_current_release()
    return Entry.objects.select_for_update(no_key=True).filter(pk=submission.entry_id).first() is not None


def _take_upload(submission: Submission) -> Blob:
    upload = Upload.objects.filter(pk=submission.key).first()
    if upload is None or upload.blob is None:
        raise Refused("The upload was lost on our side before it was stored. Upload the zip again.")
    Submission.objects.filter(pk=submission.pk).update(archive=upload.blob)
    return upload.blob


def _conclude(submission: Submission, delivery: Delivery) -> None:
    submission.findings, submission.digest = storable(delivery.findings.model_dump()), _digest(delivery)
    same_board = submission.entry.submissions.filter(release=submission.release, set=submission.set)
    submission.original = same_board.filter(status=Status.ACCEPTED, digest=submission.digest).first()
    if submission.original:
        submission.status = Status.DUPLICATE
    elif submission.submitted_at:
        submission.status = Status.ACCEPTED
        _accept(submission, delivery)
    else:
        submission.status = Status.CHECKED
    submission.save()


def _accept(submission: Submission, delivery: Delivery) -> None:
    attempts = [
        Attempt(submission=submission, variant=each.variant, output=each.folder, **each.usage.model_dump())
        for each in delivery.outputs
    ]
    add_attempts(submission.entry, submission.release, submission.set, attempts)
    summary = f"Submitted outputs for {submission.entry} to the {submission.set} set of {submission.release}"
    record("outputs-submitted", summary, submission.by, submission=submission.pk)


def _digest(delivery: Delivery) -> str:
    outputs = sorted((each.variant.pk, each.folder.digest) for each in delivery.outputs)
    return hashlib.sha256(repr(outputs).encode()).hexdigest()
