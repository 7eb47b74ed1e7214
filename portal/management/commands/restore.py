from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from portal.data_dir import DirectoryInUse, lock
from portal.operations.backups import restore
from portal.refusals import Refused


class Command(BaseCommand):
    help = "Load a backup into a stopped site, on whichever database and storage the settings name."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="overwrite what the site holds now")

    def handle(self, file: Path, replace: bool, **options: Any) -> None:
        try:
            lock(settings.DATA_DIR)
            manifest = restore(file, replace=replace)
        except (Refused, DirectoryInUse, OSError) as error:
            raise CommandError(str(error)) from error
        self.stdout.write(f"Restored the database and {manifest.files:,} files.")
