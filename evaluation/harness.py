"""An agent that is a shell line: somebody else's harness, or a script."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from evaluation.assignment import Assignment
from evaluation.models.endpoints import Endpoint
from evaluation.prices import Budget
from evaluation.sandbox.interface import KILLED, Ending, Log
from evaluation.workplace import Halted

if TYPE_CHECKING:
    from evaluation.gateway.relay import Relay

KEPT_BYTES = 8000


@dataclass(frozen=True)
class CommandHarness:
    """With an `endpoint`, or on a task with a desktop, the command is given a gateway."""

    command: str
    endpoint: Endpoint | None = None
    budget: Budget = field(default_factory=Budget)
    name: str = "command"

    def require_private_access(self) -> None:
        if self.endpoint:
            self.endpoint.require_private_access()

    def work(self, assignment: Assignment) -> Ending:
        if not self.endpoint and not assignment.workplace.desktop:
            return self._run(assignment, assignment.log, {})
        from evaluation.gateway.serving import open_gateway  # a web server, which a plain script need not wait for

        with open_gateway(assignment, self.endpoint) as gateway:
            ending = self._run(assignment, _stopping_when_spent(assignment.log, gateway.relay), gateway.settings())
        if not (relay := gateway.relay):
            return ending
        if relay.spent:
            return replace(ending, stop=relay.spent)
        if relay.failure and not (ending.clean and assignment.meter.steps):
            raise relay.failure  # it gave up for want of a model, which is not its fault
        return ending

    def _run(self, assignment: Assignment, log: Log, settings: Mapping[str, str]) -> Ending:
        started = time.monotonic()
        try:
            run = assignment.workplace.run(self.command, assignment.seconds, assignment.prompt.encode(), log, settings)
        except Halted as halted:
            return Ending(KILLED, time.monotonic() - started, halted.stop)
        if not self.endpoint and (printed := run.stdout[-KEPT_BYTES:] + run.stderr[-KEPT_BYTES:]):
            assignment.recorder.add("agent", message=printed.decode(errors="replace"))  # all that is known of it
        return run.ending


def _stopping_when_spent(log: Log, relay: "Relay | None") -> Log:
    def watching(text: str) -> None:
        log(text)
        if relay and relay.spent:
            raise Halted(relay.spent)

    return watching
