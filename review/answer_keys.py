"""The log of who opened which answer key."""

from datetime import timedelta

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.text import slugify

from portal.downloads import zip_download
from portal.events import record
from portal.models import Person, TaskVersion
from portal.versions import is_answer_key

KEY_OPENED = "key-opened"
# Within this time, reloading a page is the same look.
SAME_LOOK = timedelta(minutes=10)


def note_opening(person: Person, version: TaskVersion, what: str) -> None:
    recent = person.events.filter(kind=KEY_OPENED, version=version, summary=what, at__gt=timezone.now() - SAME_LOOK)
    if not recent.exists():
        record(KEY_OPENED, what, person, task=version.task, version=version)


def note_file(person: Person, version: TaskVersion, path: str) -> None:
    if is_answer_key(path):
        note_opening(person, version, path)


def folder_download(person: Person, version: TaskVersion) -> StreamingHttpResponse:
    note_opening(person, version, "The whole task folder")
    name = slugify(version.title, allow_unicode=True)[:60] or "task"
    return zip_download(version.folder.contents(), f"{name}-v{version.number}.zip")
