"""An agent that is a shell line: somebody else's harness, or a script."""

from dataclasses import dataclass, field

from evaluation.assignment import Assignment
from evaluation.models.endpoints import Endpoint
from evaluation.prices import Budget
from evaluation.sandbox import Ending


@dataclass(frozen=True)
class CommandHarness:
    command: str
    endpoint: Endpoint | None = None
    budget: Budget = field(default_factory=Budget)
    name: str = "command"

    def require_private_access(self) -> None:
        if self.endpoint:
            self.endpoint.require_private_access()

    def work(self, assignment: Assignment) -> Ending:
        return assignment.workplace.run(
            self.command, assignment.seconds, assignment.prompt.encode(), assignment.log
        ).ending
