from django.apps.registry import Apps
from django.db import migrations
from django.db.models import F


def return_to_accepted_version(apps: Apps, schema_editor: object) -> None:
    """A correction that was dropped or rejected used to stay the current version of its accepted task."""
    tasks = apps.get_model("portal", "Task").objects
    tasks.filter(state="accepted", accepted__isnull=False).exclude(current=F("accepted")).update(current=F("accepted"))


class Migration(migrations.Migration):
    dependencies = [("review", "0002_blind_solves")]

    operations = [migrations.RunPython(return_to_accepted_version, migrations.RunPython.noop)]
