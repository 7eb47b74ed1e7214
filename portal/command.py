"""The `lastexam` command. Commands that need no database start without loading Django."""

import os
import sys
from importlib import import_module

STANDALONE = {
    "score": "evaluation.commands.score",
    "run": "evaluation.commands.run",
    "audit": "evaluation.commands.audit",
    "desktop": "evaluation.commands.desktop",
    "serve": "portal.serve",
    "submit": "leaderboard.client",
}


def main() -> int:
    name, *arguments = sys.argv[1:] or ["help"]
    if name in STANDALONE:
        return import_module(STANDALONE[name]).main(arguments)

    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
    execute_from_command_line(["lastexam", name.replace("-", "_"), *arguments])
    return 0
