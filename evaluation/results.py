"""What grading gives back: scores, reasons and evidence, as values that survive a trip through JSON."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from evaluation.judge import Judgement

PASS_MARK = 1 - 1e-9

Score = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")


class Table(Value):
    kind: Literal["table"] = "table"
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class Picture(Value):
    kind: Literal["picture"] = "picture"
    title: str
    png: bytes = Field(repr=False)


class Passage(Value):
    kind: Literal["passage"] = "passage"
    title: str
    text: str


Evidence = Annotated[Table | Picture | Passage, Field(discriminator="kind")]


class Outcome(Value):
    """What a mode makes of an output.

    `reason` and `evidence` may give the answer away. `public_reason` is all that an agent's developer sees: it never
    holds an expected value, a hidden case, or anything printed by a script or a judge.
    """

    score: Score
    reason: str
    public_reason: str = ""
    evidence: tuple[Evidence, ...] = ()

    @property
    def passed(self) -> bool:
        return self.score >= PASS_MARK


class CheckResult(Outcome):
    name: str
    mode: str
    gate: bool
    weight: float


class Result(Value):
    score: Score
    checks: tuple[CheckResult, ...]
    judgements: tuple[Judgement, ...] = ()

    @property
    def passed(self) -> bool:
        return self.score >= PASS_MARK
