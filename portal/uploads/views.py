"""The drop areas of a draft: what is still on its way, and the plain form behind them."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from portal.access import SignedInRequest, drafts_of, signed_in
from portal.refusals import back
from portal.uploads.receiving import discard, upload_from


@signed_in()
def pending(request: SignedInRequest, slug: str) -> HttpResponse:
    """Asks again while a file is being stored, and then tells the page that its files have changed."""
    draft, folder = get_object_or_404(drafts_of(request.user), task__slug=slug), request.GET.get("folder", "")
    uploads = draft.uploads.filter(folder=folder.replace("\0", "")).select_related("job").order_by("name")
    shown = list(uploads.unfinished() | uploads.filter(~Q(problem="") | Q(job__status="failed")))
    storing = any(upload.job and upload.job.is_open for upload in shown)
    context = {"draft": draft, "folder": folder, "uploads": shown, "storing": storing}
    response = render(request, "uploads/pending.html", context)
    if not storing:
        response["HX-Trigger"] = "draft-changed"
    return response


@require_POST
@signed_in()
def add_whole_files(request: SignedInRequest, slug: str) -> HttpResponse:
    draft = get_object_or_404(drafts_of(request.user), task__slug=slug)
    files = request.FILES.getlist("files")
    for file in files:
        upload_from(
            request.user, file, draft=draft, folder=request.POST.get("folder", ""), unpack="unpack" in request.POST
        )
    messages.info(request, "Your files are being stored. Reload to see them." if files else "Choose a file first.")
    return back(request)


@require_POST
@signed_in()
def dismiss(request: SignedInRequest, id: UUID) -> HttpResponse:
    discard(get_object_or_404(request.user.uploads.exclude(folder=""), pk=id))
    return HttpResponse(headers={"HX-Trigger": "draft-changed"})
