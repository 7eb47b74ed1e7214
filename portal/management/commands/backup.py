from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from portal.operations.backups import back_up
from portal.refusals import Refused


class Command(BaseCommand):
    help = "Write the database and the files to one zip. The site may keep running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, file: Path, **options: Any) -> None:
        try:
            manifest = back_up(file)
        except (Refused, OSError) as error:
            raise CommandError(f"No backup was made. {error}") from error
        self.stdout.write(f"Wrote the database and {manifest.files:,} files to {file}.")
