"""`lastexam harnesses`: list the harnesses that can be run by name, or install one."""

import json
import signal
import sys
from argparse import ArgumentParser, Namespace

from evaluation.commands.printing import print_failure, printable
from evaluation.errors import GraderFailure
from evaluation.harnesses import install, installed_versions, named_preset, presets

EXIT_INTERRUPTED = 130
HEADINGS = ("Name", "Harness", "Providers", "Installed")


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    try:
        return options.action(options)
    except GraderFailure as error:
        return print_failure(error, as_json=False)


def _list(options: Namespace) -> int:
    found = [(preset, installed_versions(preset.name)) for preset in presets()]
    if options.json:
        keys = {"name", "title", "providers", "efforts", "desktop"}
        print(json.dumps([preset.model_dump(include=keys) | {"installed": versions} for preset, versions in found]))
        return 0
    rows = [(each.name, each.title, ", ".join(each.providers), ", ".join(versions) or "no") for each, versions in found]
    widths = [max(map(len, column)) for column in zip(HEADINGS, *rows, strict=True)]
    for row in (HEADINGS, *rows):
        print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
    print("\nInstall one with `lastexam harnesses install NAME`.")
    return 0


def _install(options: Namespace) -> int:
    preset = named_preset(options.name)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the unfinished folder is cleared
    print(f"Installing {preset.package} from {preset.registry}. This can take a few minutes.", file=sys.stderr)
    try:
        version = install(preset.name, options.version)
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to start again.", file=sys.stderr)
        return EXIT_INTERRUPTED
    choice = "" if version == installed_versions(preset.name)[0] else f" --harness-version {version}"
    usage = f"lastexam run TASK --harness {preset.name}{choice} --model {preset.providers[0]}/NAME"
    print(printable(f"{preset.title} {version} is installed. Run it with `{usage}`."))
    return 0


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="lastexam harnesses", description="List the harnesses, or install one.")
    parser.add_argument("--json", action="store_true", help="print the list as JSON")
    parser.set_defaults(action=_list)
    installing = parser.add_subparsers(metavar="[install]").add_parser(
        "install", help="install a harness from its registry into the data directory"
    )
    installing.add_argument("name", metavar="NAME", help="such as claude-code, codex or mini-swe-agent")
    installing.add_argument("--version", help="which version (default: the latest)")
    installing.set_defaults(action=_install)
    return parser
