"""Leased jobs. The database row is the job; a Celery message only wakes a worker, so it may be lost or repeated.

A job is a module-level function that takes a `Run` and JSON keyword arguments. It may run more than once, so it writes
its result inside `run.finishing()`, which commits only for the worker that still holds the claim.
"""

import logging
import threading
import time
import traceback
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Concat, Right
from django.utils import timezone
from django.utils.module_loading import import_string

from evaluation.errors import MissingPart
from portal.celery import wake
from portal.models import Job

logger = logging.getLogger(__name__)

MAX_TRIES = 4
LOG_CHARACTERS = 200_000
PROGRESS_SECONDS = 0.25
WAITING_SECONDS = 600


class LostClaim(Exception):
    """The job was cancelled, or its lease ran out and another worker has it."""


class Run:
    """One worker's hold on one job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported_at = 0.0

    def progress(self, done: int, total: int, doing: str = "") -> None:
        if done == total or time.monotonic() - self._reported_at > PROGRESS_SECONDS:
            self._reported_at = time.monotonic()
            self.update(steps_done=done, steps=total, doing=doing)

    def log(self, text: str) -> None:
        self.update(log=Right(Concat("log", Value(text.replace("\0", ""))), LOG_CHARACTERS))

    @contextmanager
    def finishing(self) -> Iterator[None]:
        with transaction.atomic():
            self.update(**_ending(Job.Status.DONE), error="")
            yield

    def update(self, **changes: Any) -> None:
        if not self.row().update(**changes):
            raise LostClaim

    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as the claim is ours."""
        return Job.objects.filter(pk=self.job.pk, claim=self.job.claim)


def enqueue(
    function: Callable[..., None],
    *,
    queue: str = "default",
    bulk: bool = False,
    after: Job | None = None,
    **arguments: Any,
) -> Job:
    name = f"{function.__module__}.{function.__name__}"
    job = Job.objects.create(function=name, arguments=arguments, queue=queue, bulk=bulk, after=after)
    _wake_on_commit(queue)
    return job


def retry(job: Job) -> None:
    """Give a failed or waiting job a fresh set of tries, now."""
    stalled = Job.objects.filter(pk=job.pk, status__in=[Job.Status.QUEUED, Job.Status.WAITING, Job.Status.FAILED])
    stalled.update(status=Job.Status.QUEUED, due_at=timezone.now(), tries=0, ended_at=None)
    _wake_on_commit(job.queue)


def resume_waiting() -> None:
    """Settings change only at a restart, so that is when a missing part may have arrived."""
    Job.objects.filter(status=Job.Status.WAITING).update(due_at=timezone.now())


def cancel(job: Job) -> None:
    Job.objects.filter(pk=job.pk).exclude(status=Job.Status.DONE).update(**_ending(Job.Status.CANCELLED))


def work_off(queue: str = "default") -> None:
    """Run jobs until none is due."""
    while run := claim_next(queue):
        began = time.perf_counter()
        with _renewing_lease(run):
            _carry_out(run)
        logger.info("Ran %s", run.job, extra=_facts(run.job) | {"seconds": round(time.perf_counter() - began, 3)})


def claim_next(queue: str) -> Run | None:
    ready = Job.objects.filter(queue=queue, after__due_at__isnull=True).order_by("bulk", "due_at")
    while job := ready.filter(due_at__lte=timezone.now()).first():
        unchanged = Job.objects.filter(pk=job.pk, due_at=job.due_at, claim=job.claim)
        if job.tries >= MAX_TRIES:
            unchanged.update(**_ending(Job.Status.FAILED), error="The worker stopped each time that it ran this job.")
            continue
        job.claim, job.tries = uuid.uuid4(), job.tries + 1
        lease = _in(settings.JOB_LEASE_SECONDS)
        if unchanged.update(status=Job.Status.RUNNING, claim=job.claim, tries=job.tries, due_at=lease, log=""):
            return Run(job)
    return None


def _carry_out(run: Run) -> None:
    job = run.job
    try:
        import_string(job.function)(run, **job.arguments)
    except LostClaim:
        return
    except MissingPart as missing:
        waiting = {"status": Job.Status.WAITING, "due_at": _in(WAITING_SECONDS), "tries": job.tries - 1}
        run.row().update(**waiting, claim=None, error=str(missing))
    except Exception as error:
        # Only the type is logged: the message may quote an answer key.
        logger.error("%s failed on try %d with %s", job, job.tries, type(error).__name__, extra=_facts(job))
        later = _in(settings.JOB_RETRY_SECONDS * 4 ** (job.tries - 1))
        again = {"status": Job.Status.QUEUED, "due_at": later, "claim": None}
        run.row().update(
            **(again if job.tries < MAX_TRIES else _ending(Job.Status.FAILED)),
            error=str(error) or type(error).__name__,
            log=Concat("log", Value(traceback.format_exc())),
        )
    else:
        run.row().update(**_ending(Job.Status.DONE), error="")


@contextmanager
def _renewing_lease(run: Run) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(settings.JOB_LEASE_SECONDS / 4):
            try:
                run.row().update(due_at=_in(settings.JOB_LEASE_SECONDS))
            except DatabaseError:
                logger.warning("Could not renew the lease on %s", run.job)
            finally:
                connection.close()

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        ended.set()
        renewer.join()


def _facts(job: Job) -> dict[str, Any]:
    return {"job": job.pk, "function": job.function, "queue": job.queue, "try": job.tries}


def _wake_on_commit(queue: str) -> None:
    # Robust: with the broker down the job is still stored, and the sweep finds it.
    transaction.on_commit(lambda: wake.apply_async([queue], queue=queue, retry=False), robust=True)


def _ending(status: Job.Status) -> dict[str, Any]:
    return {"status": status, "due_at": None, "claim": None, "ended_at": timezone.now()}


def _in(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)
