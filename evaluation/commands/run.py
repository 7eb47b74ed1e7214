"""`lastexam run`: let an agent work on a task in the sandbox, then grade it."""

import signal
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from secrets import token_hex

from evaluation.commands.printing import print_failure, print_result, printable
from evaluation.judge import Judge
from evaluation.lifecycle import run_agent
from evaluation.task import load_task

EXIT_INTERRUPTED = 130


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    folder = options.out.absolute() / f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{token_hex(2)}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the output is kept and the sandbox cleared
    try:
        task = load_task(options.task, options.data)
        log = None if options.json else _echo
        run = run_agent(task, options.agent_command, folder, options.variant, Judge.configured(), log)
    except KeyboardInterrupt:
        _echo(f"Interrupted.{_whereabouts(folder)}\n")
        return EXIT_INTERRUPTED
    except Exception as error:
        if whereabouts := _whereabouts(folder):
            _echo(f"The run has no score.{whereabouts}\n")
        return print_failure(error, options.json)
    ending = run.ending
    if not options.json:
        _echo(f"The agent {ending.describe()} after {ending.seconds:.1f} s.{_whereabouts(folder)}\n")
    agent = {"ending": ending.describe(), "exit_code": ending.exit_code, "seconds": round(ending.seconds, 3)}
    return print_result(run.result, options.json, agent=agent, folder=str(folder))


def _whereabouts(folder: Path) -> str:
    return f" Its output and log are in {folder}." if (folder / "output").exists() else ""


def _echo(text: str) -> None:
    print(printable(text.replace("\r\n", "\n").replace("\r", "\n")), end="", file=sys.stderr, flush=True)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="lastexam run", description="Run an agent on a task in the sandbox, then grade it.")
    parser.add_argument("task", type=Path, metavar="TASK", help="the folder that holds task.toml")
    parser.add_argument(
        "--agent-command",
        required=True,
        metavar="'SHELL LINE'",
        help="run beside input/ and output/, with the prompt on standard input and in prompt.md",
    )
    parser.add_argument("--variant", metavar="NAME_OR_INDEX", help="the variant to run (default: the first)")
    parser.add_argument("--data", type=Path, metavar="DIR", help="holds input/ and reference/ when TASK does not")
    parser.add_argument(
        "--out", type=Path, default=Path("runs"), metavar="DIR", help="each run gets a new folder here (default: runs)"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON, and no live log")
    return parser
