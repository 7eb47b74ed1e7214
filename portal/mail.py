"""Mail goes out as a job, so that a slow or absent mail server never holds up a page."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.template import Context, Engine

from portal.jobs import Run, enqueue


def send(addresses: Iterable[str], subject: str, template: str, **context: Any) -> None:
    """One plain-text message to each address. Templates also get `site_name` and `site_url`."""
    context |= {"site_name": settings.SITE_NAME, "site_url": settings.SITE_URL}
    body = Engine.get_default().get_template(template).render(Context(context, autoescape=False))
    one_line = " ".join(f"[{settings.SITE_NAME}] {subject}".split())
    for address in sorted(set(addresses)):
        enqueue(deliver, address=address, subject=one_line, body=body.strip() + "\n")


def deliver(run: Run, address: str, subject: str, body: str) -> None:
    send_mail(subject, body, None, [address])
