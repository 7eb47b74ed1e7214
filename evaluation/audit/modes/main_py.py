"""A task that is graded by its main.py has no checks. The whole of its grading is audited as one verifier."""

from functools import cached_property

from evaluation.audit.modes import verifier
from evaluation.grading import grade
from evaluation.results import Outcome
from evaluation.scoring.check import Grading
from evaluation.scoring.verifier import VerifierCheck


class WholeGrading(VerifierCheck):
    def score(self, grading: Grading) -> Outcome:
        result = grade(grading.task, grading.output, grading.variant, grading.judge)
        return Outcome(score=result.score, reason=min(result.checks, key=lambda check: check.score).reason)


CHECK = WholeGrading(name="main.py", command=("main.py",))


class Audit(verifier.Audit):
    @cached_property
    def _source(self) -> str:
        return (self.subject.task.folder / "main.py").read_text(errors="replace")
