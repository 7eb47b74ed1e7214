"""Pages that belong to no gate: health, the desk, trials and the operator's jobs."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from portal import jobs
from portal.access import SignedInRequest, signed_in, trials_for, troubled_jobs
from portal.desk import desk_of
from portal.models import Job, Role, Subdomain


def health(request: HttpRequest) -> HttpResponse:
    Subdomain.objects.exists()
    return JsonResponse({"status": "ok"})


@signed_in()
def desk(request: SignedInRequest) -> HttpResponse:
    return render(request, "portal/desk.html", {"panels": desk_of(request.user)})


@signed_in()
def trial(request: SignedInRequest, pk: int) -> HttpResponse:
    """The fragment that a page polls while a trial runs."""
    return render(request, "portal/trial.html", {"trial": get_object_or_404(trials_for(request.user), pk=pk)})


@require_POST
@signed_in()
def stop_trial(request: SignedInRequest, pk: int) -> HttpResponse:
    jobs.cancel(get_object_or_404(Job, pk__in=trials_for(request.user).filter(pk=pk, by=request.user).values("job")))
    return trial(request, pk=pk)


@signed_in(Role.OPERATOR)
def job_list(request: SignedInRequest) -> HttpResponse:
    counts = dict(Job.objects.values_list("status").annotate(Count("pk")))
    context = {
        "counts": [(status.label, counts.get(status, 0)) for status in Job.Status],
        "troubled": troubled_jobs().order_by("-pk")[:200],
    }
    return render(request, "portal/jobs.html", context)


@require_POST
@signed_in(Role.OPERATOR)
def retry_job(request: SignedInRequest, pk: int) -> HttpResponse:
    jobs.retry(get_object_or_404(troubled_jobs(), pk=pk))
    messages.success(request, "The job is queued again.")
    return redirect("jobs")
