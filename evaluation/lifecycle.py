"""One run of an agent on a task: load, start, agent, evaluate."""

from dataclasses import dataclass
from pathlib import Path

from evaluation.errors import GraderFailure
from evaluation.grading import grade
from evaluation.judge import Judge
from evaluation.results import Result
from evaluation.sandbox import Ending, Log, Stop, View, open_sandbox, view_of
from evaluation.task import Task, Variant


@dataclass(frozen=True)
class AgentRun:
    ending: Ending
    result: Result


def run_agent(
    task: Task,
    command: str,
    out: Path,
    variant: Variant | str | int | None = None,
    judge: Judge | None = None,
    progress: Log | None = None,
) -> AgentRun:
    """Let a shell line work on the task, and grade what it leaves, however it ended.

    `out` gets prompt.md, agent.log and output/, which stay even if grading fails. `progress` is given the log as it
    is printed. Raises as `grade` does.
    """
    chosen = variant if isinstance(variant, Variant) else task.variant(variant)
    task.verify(chosen)
    if (out / "output").exists():
        raise GraderFailure(f"{out} already holds the output of a run.")
    ending = _let_agent_work(task, chosen, command, out, progress)
    return AgentRun(ending, grade(task, out / "output", chosen, judge))


def _let_agent_work(task: Task, variant: Variant, command: str, out: Path, log: Log | None) -> Ending:
    prompt = task.spec.prompt.encode()
    out.mkdir(parents=True, exist_ok=True)
    (out / "prompt.md").write_bytes(prompt)
    folders = view_of(task, variant)
    view = View({**folders.shown, "prompt.md": out / "prompt.md"}, (*folders.hidden, out))

    with open_sandbox(view) as sandbox, (out / "agent.log").open("w", encoding="utf-8") as transcript:

        def record(text: str) -> None:
            print(text, end="", file=transcript, flush=True)
            if log:
                log(text)

        sandbox.start()
        try:
            run = sandbox.run(["sh", "-c", command], task.spec.time_limit_seconds, prompt, record)
        finally:
            sandbox.collect(out / "output")
    if run.ending.stop is Stop.NOT_STARTED:
        raise GraderFailure("The sandbox could not start sh, so the agent never ran.")
    return run.ending
