from django.conf import settings
from rest_framework.throttling import UserRateThrottle


class Throttle(UserRateThrottle):
    """For each person, or each address of a stranger. A refusal carries Retry-After."""

    def get_rate(self) -> str | None:
        return f"{settings.API_REQUESTS_PER_MINUTE}/minute" if settings.API_REQUESTS_PER_MINUTE else None
