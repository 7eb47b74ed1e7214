from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.management import BaseCommand, CommandError

from leaderboard.boards.reported import load_paper_results
from leaderboard.boards.reported.forms import ReportedForm
from portal.management.tables import make_tables
from portal.refusals import shown_on


class Command(BaseCommand):
    help = "Publish a table of figures that somebody else measured, as a release of its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        table = parser.add_mutually_exclusive_group(required=True)
        table.add_argument("file", nargs="?", type=Path, help="CSV or Excel, with a row for each agent")
        table.add_argument("--paper", action="store_true", help="the results published in the ALE paper")
        for name, field in ReportedForm().fields.items():
            if name != "file":
                parser.add_argument(_option(name), help=str(field.help_text or field.label))

    def handle(self, *args: Any, file: Path, paper: bool, **options: Any) -> str:
        make_tables()
        if paper:
            return f"The paper's results are in the release {load_paper_results().slug}."
        try:
            stream = file.open("rb")
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        with stream:
            form = ReportedForm(options, {"file": File(stream, file.name)})
            if form.is_valid():
                with shown_on(form):
                    return str(form.save(None))
        places = {name: file if name == "file" else _option(name) for name in form.errors}
        raise CommandError("\n".join(f"{places[name]}: {faults[0]}" for name, faults in form.errors.items()))


def _option(field: str) -> str:
    return f"--{field.replace('_', '-')}"
