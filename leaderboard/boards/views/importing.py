from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from leaderboard.boards.reported import load_paper_results
from leaderboard.boards.reported.forms import ReportedForm
from leaderboard.models import Release
from portal.access import SignedInRequest, signed_in
from portal.forms import posted
from portal.models import Role
from portal.refusals import shown_on


@signed_in(Role.OPERATOR)
def import_page(request: SignedInRequest) -> HttpResponse:
    if "paper" in request.POST:
        return _to_board(load_paper_results(request.user))
    form = ReportedForm(posted(request), request.FILES or None)
    if form.is_valid():
        with shown_on(form):
            imported = form.save(request.user)
            messages.success(request, str(imported))
            return _to_board(imported.release)
    return render(request, "boards/import.html", {"form": form})


def _to_board(release: Release) -> HttpResponse:
    return redirect(reverse("leaderboard", query={"release": release.slug}))
