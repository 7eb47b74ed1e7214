"""Drafts for tests, and their pages' forms as a browser would send them."""

import io
import zipfile
from html.parser import HTMLParser

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from portal.drafts.editing import import_folder
from portal.jobs import work_off
from portal.models import Draft
from tests.tasks import stored, task_files


def url(route, draft, *more):
    return reverse(route, args=[draft.task.slug, *more])


def completed(draft, files=None):
    import_folder(draft, stored(files or task_files()))
    Draft.objects.filter(pk=draft.pk).update(hours=8, rights_confirmed=True)
    draft.refresh_from_db()
    return draft


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return content.getvalue()


def send_file(client, address, field, name, content, **more):
    """Returns the page as it reads once the work is done."""
    file = SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())
    response = client.post(address, {field: file, **more})
    work_off()
    return client.get(address).text if response.status_code == 302 else response.text


class OpenPage(HTMLParser):
    """One tab on a page that saves as one types."""

    def __init__(self, client, address):
        super().__init__()
        self.client, self.address, self.values, self.names = client, address, {}, {}
        self._in_form, self._name, self._label, self._ids = False, None, None, {}
        self.text = client.get(address).text
        self.feed(self.text)

    def type(self, labelled=(), **named):
        self.values |= {self._ids[self.names[label]]: value for label, value in dict(labelled).items()} | named
        return self.press("autosave").text

    def press(self, button, value=""):
        return self.client.post(self.address, self.values | {button: value})

    def handle_starttag(self, tag, pairs):
        given = dict(pairs)
        self._in_form = "data-autosave" in given if tag == "form" else self._in_form
        self._label = given.get("for") if tag == "label" else None
        if not self._in_form:
            return
        if tag in ("input", "textarea", "select"):
            self._name = self._ids[given.get("id")] = given["name"]
        if tag == "input" and ("checked" in given or given["type"] not in ("checkbox", "radio")):
            self.values.setdefault(self._name, []).append(given.get("value", "on" if "checked" in given else ""))
        elif tag == "option" and "selected" in given:
            self.values[self._name] = given["value"]

    def handle_data(self, text):
        if self._label:
            self.names.setdefault(text.strip(), self._label)
        elif self._in_form and self._name and self.lasttag == "textarea":
            self.values[self._name] = text.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self._label = None
        self._in_form &= tag != "form"
        self._name = None if tag == "textarea" else self._name
