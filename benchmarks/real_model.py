"""Run the built-in agent's loop against real models: python benchmarks/real_model.py openai/NAME anthropic/NAME

The servers are those of LASTEXAM_OPENAI_* and LASTEXAM_ANTHROPIC_*. It fails only if a run gets no score. How high
the score is, is the model's affair.
"""

import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from evaluation.agent import BuiltInAgent
from evaluation.errors import GraderFailure
from evaluation.lifecycle import run_agent
from evaluation.prices import Budget
from evaluation.task import load_task
from evaluation.trajectory import FILE_NAME, Trajectory

TASK = """
title = "Capitals"
subdomain = "accounting"
prompt = "Use the shell tool to write the word in input/word.txt, in capital letters, to output/word.txt."
check = [{ mode = "exact", output = "word.txt", reference = "word.txt" }]
"""
FILES = {"task.toml": TASK, "input/word.txt": "larch", "reference/word.txt": "LARCH"}
BUDGET = Budget(seconds=600, steps=6)


def report(model: str, folder: Path) -> str:
    for name, text in FILES.items():
        (folder / "task" / name).parent.mkdir(exist_ok=True)
        (folder / "task" / name).write_text(text)
    agent = BuiltInAgent.configured(model, BUDGET)
    run = run_agent(load_task(folder / "task"), agent, folder / "run", progress=sys.stderr.write)
    replies = [step for step in Trajectory.read(folder / "run" / FILE_NAME).all_steps() if step.source == "agent"]
    calls = sum(len(step.tool_calls) for step in replies)
    ending = f"{model} {run.ending.describe()} with a score of {run.result.score:g}"
    return f"{ending}. Replies: {len(replies)}. Tool calls: {calls}. {run.work.usage or 'No tokens were counted'}."


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="PROVIDER/NAME")
    for model in parser.parse_args().models:
        with tempfile.TemporaryDirectory() as folder:
            try:
                print(report(model, Path(folder)), flush=True)
            except GraderFailure as error:
                sys.exit(f"Error: {error}")
