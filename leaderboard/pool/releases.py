"""Publishing a release."""

from leaderboard.models import Release


def current_release() -> Release | None:
    return Release.objects.exclude(number=None).order_by("number").last()
