"""What an earlier version stored opens whole in this one."""

import hashlib
import json
import zipfile
from pathlib import Path

import pytest

from tests.released.keep import boards
from tests.site import Site

EVERY_PAGE = """
from django.test import Client
from portal.models import Person
from tests.people import PASSWORD, client_of
from tests.security.walking import Atlas
assert Person.objects.get(email="operator@example.org").check_password(PASSWORD)
insiders = Person.objects.holding("operator") | Person.objects.holding("expert").filter(tasks__isnull=False)
clients = {person.email: client_of(person, HTTP_HOST="127.0.0.1") for person in insiders}
print(sum(reply.status == 200 for reply in Atlas(each_route=2).follow_links(clients)))
"""


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.zip")), ids=lambda path: path.stem)
def kept(request, tmp_path):
    zipfile.ZipFile(request.param).extractall(tmp_path)
    return tmp_path


def row_counts(site):
    names = [name for (name,) in site.query("SELECT name FROM sqlite_master WHERE type = 'table'")]
    ours = [name for name in names if name.startswith(("portal_", "review_", "leaderboard_"))]
    return {name: site.query(f"SELECT COUNT(*) FROM {name}")[0][0] for name in ours}


def test_a_data_directory_keeps_its_rows_files_boards_and_pages(kept):
    site = Site(kept)
    before = row_counts(site)
    site.run("prepare")
    assert before.items() <= row_counts(site).items()
    on_disk = {hashlib.sha256(file.read_bytes()).hexdigest() for file in site.data.glob("files/sha256/*/*")}
    assert {digest for (digest,) in site.query("SELECT sha256 FROM portal_blob")} <= on_disk
    assert int(site.python(EVERY_PAGE)) > 100  # an error on any page is raised
    with site:
        assert boards(site) == json.loads((kept / "boards.json").read_text())


def test_a_backup_restores(kept):
    restored = Site(kept / "restored")
    restored.run("restore", kept / "backup.zip")
    counts = row_counts(restored)
    counts["portal_event"] -= 1  # that of the restore
    assert row_counts(Site(kept)).items() <= counts.items()
