from collections import Counter

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from leaderboard.pool.auditing import State, audit_pool, audited_pool
from portal.access import SignedInRequest, signed_in
from portal.models import Role


@signed_in(Role.OPERATOR)
def pool_audit(request: SignedInRequest) -> HttpResponse:
    """It shows only the codes of findings. Their words may give an answer away, so a look at those is logged."""
    if request.method == "POST":
        started = audit_pool(request.user)
        messages.success(request, f"Started {started:,} audit{pluralize(started)}.")
        return redirect("pool-audit")
    pool = audited_pool()
    counts = Counter(each.state for each in pool)
    context = {
        "counts": [(state, counts[state]) for state in State if counts[state]],
        "under_way": counts[State.UNDER_WAY],
        "page": Paginator(pool, 100).get_page(request.GET.get("page")),
    }
    return render(request, "pool/audit.html", context)
