"""Made-up pieces of work in five fields: the given records, the method in words, and the right results."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from benchmarks.audit_flaws.files import Rows


@dataclass(frozen=True)
class Study:
    """Each result has a name, two measured numbers and a label, in that order."""

    source: str
    name: str
    method: str
    places: int
    given: Rows
    results: Rows

    @property
    def columns(self) -> list[str]:
        return list(self.results[0])

    @property
    def key(self) -> str:
        return self.columns[0]

    @property
    def numbers(self) -> list[str]:
        return self.columns[1:3]

    @property
    def label(self) -> str:
        return self.columns[3]

    @property
    def step(self) -> float:
        return 10**-self.places

    def only(self, *columns: str) -> Rows:
        return [{column: row[column] for column in columns} for row in self.results]

    def summary(self) -> dict[str, float]:
        first, second = ([row[column] for row in self.results] for column in self.numbers)
        figures = {
            f"total_{self.numbers[0]}": sum(first),
            f"highest_{self.numbers[0]}": max(first),
            f"mean_{self.numbers[1]}": sum(second) / len(second),
            f"lowest_{self.numbers[1]}": min(second),
        }
        return {name: round(value, self.places) for name, value in figures.items()}


Record = dict[str, Any]


def _payroll(rng: Random, number: int) -> tuple[Record, Record]:
    hours, rate = round(rng.uniform(18, 58), 1), round(rng.uniform(14, 62), 2)
    gross = rate * (hours + 0.5 * max(hours - 40, 0))
    name = {"employee_id": f"E{number}"}
    results = {"gross_pay": gross, "pension": gross * 0.0465, "basis": "overtime" if hours > 40 else "standard"}
    return name | {"hours": hours, "hourly_rate": rate}, name | results


def _assay(rng: Random, number: int) -> tuple[Record, Record]:
    reading, dilution = round(rng.uniform(0.12, 1.9), 3), rng.choice([1, 2, 5, 10])
    well = (reading - 0.043) / 0.0871
    name = {"sample": f"S-{number}"}
    results = {"well_ng_ml": well, "serum_ng_ml": well * dilution * 1.06, "call": "high" if well > 11 else "normal"}
    return name | {"absorbance": reading, "dilution": dilution}, name | results


def _stock(rng: Random, number: int) -> tuple[Record, Record]:
    demand, cost = rng.randint(120, 9000), round(rng.uniform(0.8, 90), 2)
    lot = (2 * demand * 35 / (0.22 * cost)) ** 0.5
    name = {"sku": f"{rng.choice(['BLT', 'NUT', 'GSK', 'BRG'])}{number}"}
    results = {"lot_size": lot, "holding_cost": lot * 0.11 * cost, "review": "weekly" if demand > 4500 else "monthly"}
    return name | {"annual_demand": demand, "unit_cost": cost}, name | results


def _beams(rng: Random, number: int) -> tuple[Record, Record]:
    span, load = round(rng.uniform(3, 9), 2), round(rng.uniform(4, 30), 1)
    sag = 5 * load * span**4 / 384 / 24.5
    name = {"member": f"B{number}"}
    results = {"moment_knm": load * span**2 / 8, "deflection_mm": sag, "verdict": "resize" if sag > 10 else "adequate"}
    return name | {"span_m": span, "load_kn_m": load}, name | results


def _loans(rng: Random, number: int) -> tuple[Record, Record]:
    principal, rate, months = rng.randrange(4000, 90000, 250), round(rng.uniform(3, 14), 2), rng.choice([24, 36, 60])
    payment = principal * rate / 1200 / (1 - (1 + rate / 1200) ** -months)
    name = {"account": str(700000 + number)}
    results = {
        "payment": payment,
        "interest": payment * months - principal,
        "approver": "committee" if principal > 45000 else "branch",
    }
    return name | {"principal": principal, "annual_rate": rate, "months": months}, name | results


FIELDS: list[tuple[str, str, int, Callable[[Random, int], tuple[Record, Record]], str]] = [
    (
        "timesheets",
        "payroll",
        2,
        _payroll,
        "Work out the week's pay. Hours above 40 earn time and a half, and the pension is 4.65% of gross pay. "
        "The basis is overtime for anyone above 40 hours, and otherwise standard.",
    ),
    (
        "plate",
        "concentrations",
        3,
        _assay,
        "The standard curve has a slope of 0.0871 and an intercept of 0.043. Find the concentration in each well, then "
        "in serum by the dilution and a matrix factor of 1.06. Call a well high above 11 ng/ml, or else normal.",
    ),
    (
        "catalogue",
        "replenishment",
        2,
        _stock,
        "Each purchase order costs 35 to place, and holding stock costs 22% a year. Find the economic order quantity "
        "and its yearly holding cost. Review is weekly where demand is over 4,500, and monthly elsewhere.",
    ),
    (
        "framing",
        "beam_checks",
        3,
        _beams,
        "The beams are simply supported, with EI = 24,500 kNm2. In order to size the floor, find the midspan moment "
        "and deflection. The verdict is resize past 10 mm, and adequate up to that.",
    ),
    (
        "applications",
        "quotes",
        2,
        _loans,
        "Quote the level monthly payment and the interest over the whole term for each loan. The approver is the "
        "committee above 45,000 and the branch for the rest.",
    ),
]


def study(rng: Random, rows: int = 0) -> Study:
    source, name, places, make, method = rng.choice(FIELDS)
    numbers = sorted(rng.sample(range(100, 2000), rows or rng.choice([8, 12, 20, 35, 60])))
    given, exact = zip(*(make(rng, number) for number in numbers), strict=True)
    results = [
        {column: round(value, places) if isinstance(value, float) else value for column, value in row.items()}
        for row in exact
    ]
    return Study(source, name, method, places, list(given), results)
