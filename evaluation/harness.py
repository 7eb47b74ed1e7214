"""An agent that is a shell line: somebody else's harness, or a script."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from evaluation.assignment import Assignment
from evaluation.errors import GraderFailure, MissingPart, OutOfCredit
from evaluation.models.endpoints import Endpoint
from evaluation.prices import Budget
from evaluation.sandbox.interface import KILLED, Ending, Log, Run
from evaluation.workplace import Halted

if TYPE_CHECKING:
    from evaluation.gateway.relay import Relay

KEPT_BYTES = 8000
QUOTED_BYTES = 500
CANNOT_RUN = (126, 127, 9009)  # how sh, the dynamic loader and cmd say that a program is missing or cannot be run
UNKNOWN_TO_CMD = b"is not recognized as an internal or external command"  # `cmd /c` itself then exits with 1


@dataclass(frozen=True)
class CommandHarness:
    """With an `endpoint`, or on a task with a desktop, the command is given a gateway.

    `settings` are further environment variables. `mounts` are host folders, each by its absolute path in the sandbox.
    `image` is the digest of the image to work in, where the task names none.
    """

    command: str
    endpoint: Endpoint | None = None
    budget: Budget = field(default_factory=Budget)
    name: str = "command"
    version: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict, hash=False)
    mounts: Mapping[str, Path] = field(default_factory=dict, hash=False)
    image: str | None = None

    def require_private_access(self) -> None:
        if self.endpoint:
            self.endpoint.require_private_access()

    def work(self, assignment: Assignment) -> Ending:
        if not self.endpoint and not assignment.workplace.desktop:
            return _if_it_started(self._run(assignment, assignment.log, {}))
        from evaluation.gateway.serving import open_gateway  # a web server, which a plain script need not wait for

        with open_gateway(assignment, self.endpoint) as gateway:
            run = self._run(assignment, _watching(assignment.log, gateway.relay), gateway.settings())
        if not (relay := gateway.relay):
            return _if_it_started(run)
        answered = bool(assignment.meter.steps)
        if relay.failure and (isinstance(relay.failure, OutOfCredit) or not answered):
            raise relay.failure
        if not answered:
            ending = _if_it_started(run)
            raise GraderFailure(f"The harness {ending.describe()} before it got a reply from the model. {_quote(run)}")
        if relay.spent:
            return replace(run.ending, stop=relay.spent)
        if relay.failure and not run.ending.clean:
            raise relay.failure  # it gave up for want of a model, which is not its fault
        return run.ending

    def _run(self, assignment: Assignment, log: Log, gateway: Mapping[str, str]) -> Run:
        started, settings = time.monotonic(), {**self.settings, **gateway}
        try:
            run = assignment.workplace.run(self.command, assignment.seconds, assignment.prompt.encode(), log, settings)
        except Halted as halted:
            return Run(Ending(KILLED, time.monotonic() - started, halted.stop), b"", b"", stdout_cut=True)
        if not self.endpoint and (printed := run.stdout[-KEPT_BYTES:] + run.stderr[-KEPT_BYTES:]):
            assignment.recorder.add("agent", message=printed.decode(errors="replace"))  # all that is known of it
        return run


def _watching(log: Log, relay: "Relay | None") -> Log:
    def watching(text: str) -> None:
        log(text)
        if relay and isinstance(failure := relay.failure, OutOfCredit):
            raise failure  # a harness would try again until its time was up
        if relay and relay.spent:
            raise Halted(relay.spent)

    return watching


def _if_it_started(run: Run) -> Ending:
    """For a command that no model answered, so that only the shell can say whether it ran."""
    ending = run.ending
    if ending.exit_code in CANNOT_RUN or (ending.exit_code == 1 and UNKNOWN_TO_CMD in run.stderr[-QUOTED_BYTES:]):
        raise MissingPart(
            f"The agent's command {ending.describe()}, because a program is not installed where the task runs, "
            f"or cannot be run there. {_quote(run)}"
        )
    return ending


def _quote(run: Run) -> str:
    ends = (stream.strip()[-QUOTED_BYTES:].decode(errors="replace") for stream in (run.stdout, run.stderr))
    printed = "\n".join(filter(None, ends)).replace("\0", "")
    return f"The end of what it printed:\n{printed}" if printed else "It printed nothing."
