"""One run of an agent on a task: load, start, agent, evaluate."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from evaluation import trajectory
from evaluation.assignment import Agent, Assignment
from evaluation.errors import GraderFailure
from evaluation.grading import grade
from evaluation.harness import CommandHarness
from evaluation.judge import Judge
from evaluation.prices import Meter, Usage, configured_price
from evaluation.results import Result, Value
from evaluation.sandbox import Ending, Log, Stop, View, view_of
from evaluation.sandbox.workplace import open_workplace
from evaluation.task import Task, Variant
from evaluation.trajectory import AgentInfo, Recorder, Status, Trajectory
from evaluation.workplace import Halted

WORK_FILE = "work.json"
PULSE_SECONDS = 2


class Work(Value):
    """What was measured of an agent that worked to an ending. Tokens and cost are None where they are unknown."""

    ending: Ending
    environment: str
    usage: Usage | None
    cost_usd: float | None


@dataclass(frozen=True)
class AgentRun:
    work: Work
    result: Result

    @property
    def ending(self) -> Ending:
        return self.work.ending


def run_agent(
    task: Task,
    agent: Agent | str,
    out: Path,
    variant: Variant | str | int | None = None,
    judge: Judge | None = None,
    progress: Log | None = None,
    *,
    private: bool = False,
    environment: str | None = None,
) -> AgentRun:
    """Let an agent, or a shell line, work on the task, and grade what it leaves, however it ended.

    `out` gets prompt.md, agent.log, output/, trajectory.json, screenshots/ and work.json, which stay even if grading
    fails. `progress` is given the log as it is printed, and "" every few seconds of silence; if it raises, the run
    stops. A `private` task is refused to an agent that would send it where it may not go. Raises as `grade` does:
    `finished_work` then tells whether only the grading is left to do.
    """
    agent = CommandHarness(agent) if isinstance(agent, str) else agent
    chosen = variant if isinstance(variant, Variant) else task.variant(variant)
    task.verify(chosen)
    if (out / "output").exists():
        raise GraderFailure(f"{out} already holds the output of a run.")
    if private:
        agent.require_private_access()
    meter = Meter(agent.budget, configured_price(agent.endpoint.name) if agent.endpoint else None)
    prompt = task.spec.prompt

    with (
        _logging(out, progress) as log,
        open_workplace(_view(task, chosen, prompt, out), task.spec.needs.desktop) as workplace,
    ):
        info = AgentInfo(name=agent.name, model=agent.endpoint.name if agent.endpoint else None)
        recorder = Recorder(out, info, task.folder.name, _index(task, chosen), prompt)
        seconds = agent.budget.seconds_within(task.spec.time_limit_seconds)
        _let_work(agent, Assignment(task, prompt, seconds, workplace, recorder, meter, log), "local")
    result = grade(task, out / "output", chosen, judge)
    Trajectory.read(out / trajectory.FILE_NAME).with_reward(result.score).write(out / trajectory.FILE_NAME)
    work = finished_work(out)
    assert work
    return AgentRun(work, result)


def finished_work(out: Path) -> Work | None:
    """None if the agent never ran, or was cut short by a stop or a failure of ours. Otherwise output/ can be graded."""
    record = out / WORK_FILE
    return Work.model_validate_json(record.read_bytes()) if record.exists() else None


def _view(task: Task, variant: Variant, prompt: str, out: Path) -> View:
    (out / "prompt.md").write_bytes(prompt.encode())
    view = view_of(task, variant)
    return replace(view, shown={**view.shown, "prompt.md": out / "prompt.md"}, hidden=(*view.hidden, out))


def _index(task: Task, variant: Variant) -> int:
    return [each.name for each in task.variants].index(variant.name)


def _let_work(agent: Agent, assignment: Assignment, environment: str) -> Work:
    out, meter = assignment.recorder.folder, assignment.meter
    started, ending = time.monotonic(), None
    try:
        ending = agent.work(assignment)
    except Halted as halted:
        ending = Ending(1, time.monotonic() - started, halted.stop)
    finally:
        told = ending.describe() if ending else "was cut short"
        record = assignment.recorder.finish(_status(ending), meter, ending=told, environment=environment)
        record.write(out / trajectory.FILE_NAME)
        assignment.workplace.collect(out / "output")
    usage = meter.usage if agent.endpoint and meter.fully_counted else None
    work = Work(ending=ending, environment=environment, usage=usage, cost_usd=meter.cost_usd)
    (out / WORK_FILE).write_text(work.model_dump_json())
    return work


def _status(ending: Ending | None) -> Status:
    if ending and ending.stop in (Stop.TIME, Stop.STEPS, Stop.COST):
        return "timeout"
    return "completed" if ending and ending.clean else "failed"


@contextmanager
def _logging(out: Path, progress: Log | None) -> Iterator[Log]:
    out.mkdir(parents=True, exist_ok=True)
    heard = time.monotonic()
    with (out / "agent.log").open("w", encoding="utf-8", errors="replace") as transcript:

        def log(text: str) -> None:
            nonlocal heard
            print(text, end="", file=transcript, flush=True)
            if progress and (text or time.monotonic() - heard > PULSE_SECONDS):
                heard = time.monotonic()
                progress(text)

        yield log
