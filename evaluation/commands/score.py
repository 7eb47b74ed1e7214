"""`lastexam score`: grade one output."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from evaluation.commands.printing import print_failure, print_result, save_pictures
from evaluation.grading import grade
from evaluation.judge import Judge
from evaluation.task import load_task


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    try:
        task = load_task(options.task, options.data)
        result = grade(task, options.output, options.variant, Judge(None))
        for path in save_pictures(result, options.pictures) if options.pictures else ():
            print(f"Saved {path}", file=sys.stderr)
    except Exception as error:
        return print_failure(error, options.json)
    return print_result(result, options.json)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="lastexam score", description="Grade one output against a task.")
    parser.add_argument("task", type=Path, metavar="TASK", help="the folder that holds task.toml")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the agent's output, as a folder or a zip")
    parser.add_argument("--variant", metavar="NAME_OR_INDEX", help="the variant to grade against (default: the first)")
    parser.add_argument("--data", type=Path, metavar="DIR", help="holds input/ and reference/ when TASK does not")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="save the pictures among the evidence here")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser
