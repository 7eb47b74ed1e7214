"""Handing a task back to its expert."""

from portal.drafts import editing
from portal.models import Draft, Person, State, Task
from review.gates import Move, move


def ask_for_revision(task: Task, actor: Person | None, summary: str) -> None:
    refresh_draft(task)
    move(task, Move.SEND_BACK, actor, summary)


def refresh_draft(task: Task) -> None:
    """Carry an engineer's changes into the draft that the expert is about to get back."""
    if task.state not in (State.DRY_RUN, State.COMMITTEE) or not task.current:
        return
    if task.current.created_by != task.author and (draft := Draft.objects.filter(task=task).first()):
        editing.restore(draft, task.current)
