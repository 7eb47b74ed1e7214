"""Where a task stands among the five gates, and whose turn it is."""

from dataclasses import dataclass
from typing import Literal

from portal.models import State, Task
from review.committee.rounds import round_of
from review.gates import IN_REVIEW, Move
from review.solves.reports import holds

GATES = ("Invitation", "Submission", "Auto-review", "Dry-run", "Committee")
POSITIONS = {State.AUTO_REVIEW: 2, State.DRY_RUN: 3, State.COMMITTEE: 4, State.REJECTED: 4, State.ACCEPTED: 5}
SUBMISSION = 1

TURNS = {
    State.DRAFT: "It is the expert’s turn to finish the draft and submit it.",
    State.AUTO_REVIEW: "The automatic review is reading the task.",
    State.REVISION: "It is the expert’s turn to revise the task and submit it again.",
    State.DRY_RUN: "It is an engineer’s turn to build the task and test its grading.",
    State.COMMITTEE: "It is the QC committee’s turn to vote.",
    State.ACCEPTED: "The task is in the benchmark’s pool.",
    State.REJECTED: "The QC committee did not accept the task.",
    State.WITHDRAWN: "The expert withdrew the task.",
}
TURNS_FOR_THE_AUTHOR = TURNS | {
    State.DRAFT: "It is your turn. Finish the draft and submit it.",
    State.REVISION: "It is your turn. Revise the task and submit it again.",
    State.WITHDRAWN: "You withdrew the task. You can take it up again.",
}


@dataclass(frozen=True)
class Gate:
    name: str
    status: Literal["passed", "here", "stopped", "ahead"]
    note: str = ""


def gates_of(task: Task) -> list[Gate]:
    """A revised task has the three reviews before it again."""
    state = State(task.state)
    position = POSITIONS.get(state, SUBMISSION)
    gates = [Gate(name, "passed", "Passed") if at < position else Gate(name, "ahead") for at, name in enumerate(GATES)]
    if state in (State.REJECTED, State.WITHDRAWN):
        gates[position] = Gate(GATES[position], "stopped", str(state.label))
    elif state != State.ACCEPTED:
        gates[position] = Gate(GATES[position], "here", "Under way" if state in IN_REVIEW else str(state.label))
    if state == State.REVISION and (sent_back := task.events.filter(kind=Move.SEND_BACK).last()):
        asker = POSITIONS[sent_back.details["source"]]
        gates[asker] = Gate(GATES[asker], "stopped", "Asked for changes")
    return gates


def whose_turn(task: Task, *, for_author: bool) -> str:
    if task.state == State.COMMITTEE and round_of(task).agrees_to_accept:
        return " ".join(["The vote has ended.", *(holds(task) or ["The task enters the pool within a few minutes."])])
    return (TURNS_FOR_THE_AUTHOR if for_author else TURNS)[State(task.state)]
