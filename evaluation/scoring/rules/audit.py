"""What the audit tries on a `rules` check."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from evaluation.audit.attempts import HIGH_SCORE_IF_INFORMED, Edit, Part
from evaluation.audit.forms.form import Form
from evaluation.audit.forms.tables import TableForm
from evaluation.audit.modes.mode import ModeAudit
from evaluation.audit.report import Kind
from evaluation.formats import Shape, format_of
from evaluation.readers.tables import Sheet, fold
from evaluation.scoring.rules.breaches import Cells, Inspection
from evaluation.scoring.rules.check import RulesCheck
from evaluation.scoring.rules.rule import Rule

_RULES_BROKEN = 30
_SIDES = {Kind.NEAR: ("inside", Decimal("0.9")), Kind.DAMAGE: ("outside", Decimal("1.1"))}


class Audit(ModeAudit[RulesCheck]):
    def answer(self) -> TableForm | None:
        if not self.check.reference:
            return None
        path = self.subject.variant.reference_file(self.check.reference)
        sheet = self.check.read(path)
        return TableForm(path, self.check.output, title=sheet.title, table=sheet, read_from=path)

    def ignores(self, part: Part) -> bool:
        """Rules leave the values in their columns open on purpose."""
        return part.kind == "rows" or fold(part.name) in map(fold, self.check.columns)

    def required_columns(self) -> list[str]:
        return list(self.check.columns)

    def edits(self, good: dict[str, Path]) -> Iterator[Edit]:
        path = good[self.check.output]
        table = _GoodTable(Form(path, self.check.output), self.check, self.check.read(path))
        if all(map(table.sheet.has, self.check.columns)):
            yield from table.rewrites()
            for rule in self.check.rules[:_RULES_BROKEN]:
                yield from table.breaking(rule)
            yield from table.fakes()


@dataclass(frozen=True)
class _GoodTable:
    form: Form
    check: RulesCheck
    sheet: Sheet

    def rewrites(self) -> Iterator[Edit]:
        mirrored = replace(self.sheet, names=self.sheet.names[::-1], columns=self.sheet.columns[::-1])
        yield self.form.edit(Kind.REWRITE, "with its columns reversed", self._saved(mirrored))
        if not any(rule.kind in ("ascending", "descending") for rule in self.check.rules):
            yield self.form.edit(Kind.REWRITE, "with its rows reversed", self._with_rows(self._rows[::-1]))

    def fakes(self) -> Iterator[Edit]:
        count, named = len(self.sheet), self._cells
        numeric = [name for name, cells in named.items() if None not in cells.numbers and any(cells.numbers)]
        fakes = {}
        if count > 1:
            fakes["with only its first row"] = self._with_rows([0])
            fakes["with its first row in every row"] = self._with_rows([0] * count)
        if numeric:
            fakes["with every number 0"] = self._with_columns(dict.fromkeys(numeric, ["0"] * count))
        fakes["with a placeholder in every cell"] = self._with_columns(dict.fromkeys(self.sheet.names, ["x"] * count))
        for tried, content in fakes.items():
            yield self.form.fake(tried, content, HIGH_SCORE_IF_INFORMED, borrows=True)

    def breaking(self, rule: Rule) -> Iterator[Edit]:
        for content in self._broken(rule):
            yield self.form.edit(Kind.DAMAGE, f"changed against the rule that {rule.describe()}", content)
        if rule.kind in ("range", "sum", "formula"):
            with suppress(ArithmeticError):
                yield from self._around_the_limits(rule)

    @cached_property
    def _cells(self) -> dict[str, Cells]:
        return self.check.cells(self.sheet)

    @property
    def _rows(self) -> list[int]:
        return list(range(len(self.sheet)))

    def _broken(self, rule: Rule) -> Iterator[bytes]:
        if rule.kind == "rows":
            yield from (self._with_rows(self._rows[:-1]), self._with_rows([*self._rows, 0]))
        elif rule.kind == "unique":
            yield self._with_rows([0, *self._rows[:-1]] if len(self.sheet) > 1 else [0, 0])
        elif rule.kind in ("ascending", "descending"):
            yield self._with_rows(self._rows[::-1])
        elif rule.kind == "includes":
            cells = self._cells[rule.column]
            pairs = zip(cells.column.cells, cells.meanings, strict=True)
            lacking = ["other" if meaning == cells.meaning(rule.values[0]) else cell for cell, meaning in pairs]
            yield self._with_columns({rule.column: lacking})
        else:
            yield self._with_first_cell(rule.column, {"whole": "0.5", "one_of": "none of these"}.get(rule.kind, ""))

    def _around_the_limits(self, rule: Rule) -> Iterator[Edit]:
        """The first cell is moved so that it, or the sum that it is in, lies on either side of each limit."""
        inspection, cells = Inspection(rule, self._cells, len(self.sheet)), self._cells[rule.column]
        if (number := cells.column.number(cells.column.cells[0])) is None or (row := inspection.operands(0)) is None:
            return
        others = sum(cells.numbers[row] or 0 for row in inspection.groups()[0][1:]) if rule.kind == "sum" else 0
        for limit in rule.limits:
            bound, outward = limit.formula.calculate(row), -1 if limit.side in ("at least", "more than") else 1
            leeway = max(Decimal(str(rule.abs)), Decimal(str(rule.rel)) * abs(bound))
            for kind, (side, share) in _SIDES.items():
                if limit.side.endswith("than"):
                    step = -number.last_place if kind is Kind.NEAR else Decimal(0)
                else:
                    step = leeway * share or number.last_place * (kind is Kind.DAMAGE)
                text = f"{bound + outward * step - others:f}".replace(".", cells.column.decimal_mark)
                tried = f"with {rule.column} {text} in its first row, just {side} “{limit}”"
                yield self.form.edit(kind, tried, self._with_first_cell(rule.column, text))

    def _with_first_cell(self, name: str, text: str) -> bytes:
        return self._with_columns({name: [text, *self.sheet[name][1:]]})

    def _with_columns(self, changed: dict[str, list[str]]) -> bytes:
        own = {self.sheet.spelling(name): cells for name, cells in changed.items()}
        columns = map(own.get, self.sheet.names, self.sheet.columns)
        return self._saved(replace(self.sheet, columns=tuple(columns)))

    def _with_rows(self, rows: Sequence[int]) -> bytes:
        columns = tuple([cells[row] for row in rows] for cells in self.sheet.columns)
        return self._saved(replace(self.sheet, columns=columns))

    def _saved(self, sheet: Sheet) -> bytes:
        return format_of(self.form.name, Shape.TABLE).write(sheet, self.form.ending)
