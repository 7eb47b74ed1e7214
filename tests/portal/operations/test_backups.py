import json
import zipfile
from datetime import timedelta

import pytest
from django.core.files.storage import storages
from django.core.management import CommandError, call_command
from django.utils import timezone

from portal.files import read_blob, store_bytes
from portal.housekeeping import remove_unused
from portal.models import Blob, Event, Person, Task
from portal.operations import rows
from portal.operations.backups import back_up, restore
from portal.refusals import Refused
from tests.people import PASSWORD, make_person
from tests.tasks import COSTS, make_task, task_files

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def task():
    return make_task(make_person("expert", name="Эксперт “1”", expertise=["accounting"]))


@pytest.fixture
def backup(task, tmp_path):
    back_up(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def every_row():
    tables = rows.tables(rows.applied_migrations())
    return {label: list(table._base_manager.order_by("pk").values()) for label, table in tables.items()}


def rewritten(backup, name, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(backup.with_name("changed.zip"), "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return backup.with_name("changed.zip")


def test_a_restore_brings_back_every_row_and_file_as_it_was(task, backup):
    before, key = every_row(), task.current.folder.contents()["reference/costs.csv"]
    make_task(files=task_files("Made since"))
    storages["default"].delete(key.storage_name)

    restore(backup, replace=True)

    after = every_row()
    assert after["portal.event"].pop()["kind"] == "restored"
    assert after == before
    assert read_blob(key) == COSTS.encode()
    assert Person.objects.get().check_password(PASSWORD)
    assert make_task(files=task_files("Made later")).pk > task.pk


def test_a_restore_overwrites_nothing_unasked(backup):
    later = make_task(files=task_files("Made since"))
    with pytest.raises(Refused, match="Add --replace"):
        restore(backup)
    assert Task.objects.filter(pk=later.pk).exists()


def test_only_its_owner_may_read_a_backup(backup):
    assert backup.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "damage",
    [lambda whole: whole[:-200], lambda whole: whole.replace(b"1053.50", b"1053.51"), lambda whole: b"notes"],
    ids=["cut short", "a changed byte", "no zip"],
)
def test_a_damaged_backup_changes_nothing(task, backup, damage):
    before = every_row()
    backup.write_bytes(damage(backup.read_bytes()))
    with pytest.raises(Refused, match="not a whole backup"):
        restore(backup, replace=True)
    assert every_row() == before
    assert read_blob(task.current.folder.contents()["reference/costs.csv"]) == COSTS.encode()


def test_a_later_versions_backup_is_refused(backup):
    def from_later(manifest):
        return json.dumps(json.loads(manifest) | {"migrations": [["portal", "0999_later"]]})

    with pytest.raises(Refused, match="later version"):
        restore(rewritten(backup, "manifest.json", from_later), replace=True)


def test_an_earlier_versions_backup_is_migrated(task, backup):
    def without_the_authenticators(text):
        manifest = json.loads(text)
        return json.dumps(manifest | {"migrations": [each for each in manifest["migrations"] if each[0] != "mfa"]})

    restore(rewritten(backup, "manifest.json", without_the_authenticators), replace=True)
    assert rows.applied_migrations() == rows.known_migrations()
    assert Task.objects.get().author.name == "Эксперт “1”"


def test_a_lost_file_is_named_and_leaves_no_half_backup(task, tmp_path):
    blob = store_bytes(b"about to be lost")
    storages["default"].delete(blob.storage_name)
    with pytest.raises(CommandError, match=f"No backup was made.*{blob.sha256}"):
        call_command("backup", tmp_path / "backup.zip")
    assert list(tmp_path.iterdir()) == []


def test_housekeeping_leaves_files_alone_while_a_backup_may_need_them(backup):
    unused = store_bytes(b"unused")
    Blob.objects.filter(pk=unused.pk).update(stored_at=timezone.now() - timedelta(days=30))
    remove_unused()
    assert Event.objects.filter(kind="backup-begun").exists()
    assert read_blob(unused) == b"unused"
