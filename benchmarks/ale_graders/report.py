"""The benchmark's results, as Markdown."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from benchmarks.ale_graders.case import Cause
from benchmarks.ale_graders.comparison import Comparison
from benchmarks.ale_graders.coverage import LABELS, SCRIPTS, Coverage

_OUTCOMES = {(True, True): "Both pass", (False, False): "Both fail", (True, False): "Only ours passes"}
_OUTCOMES[False, True] = "Only ALE's passes"


def agreement(results: Sequence[Comparison], coverage: Mapping[str, Coverage]) -> str:
    groups = {"All": list(results)}
    for is_right, name in ((True, "Right outputs"), (False, "Damaged outputs")):
        groups[name] = [each for each in results if each.is_right == is_right]
    for label, name in LABELS.items():
        members = [each for each in results if coverage[each.task].label == label]
        groups[f"Tasks labelled “{name.lower()}” ({len({each.task for each in members})})"] = members
    rows = (_agreement(name, members) for name, members in groups.items() if members)
    return _table(("Trials", "Count", "Agree", *_OUTCOMES.values()), rows)


def _agreement(name: str, members: Sequence[Comparison]) -> tuple[object, ...]:
    counts = Counter((each.ours.passed, each.ale.passed) for each in members)
    share = sum(each.agrees for each in members) / len(members)
    return name, len(members), f"{share:.1%}", *(counts[outcome] for outcome in _OUTCOMES)


def causes(results: Sequence[Comparison]) -> str:
    explained = (each for each in results if each.explanation and not each.fault)
    counts = Counter((each.explanation.cause, each.ours.passed, each.is_right) for each in explained)
    columns = {
        "Right, only ours passes": (True, True),
        "Right, only ALE's passes": (False, True),
        "Damaged, only ours passes": (True, False),
        "Damaged, only ALE's passes": (False, False),
    }
    rows = ((cause.value, *(counts[cause, *column] for column in columns.values())) for cause in Cause)
    return _table(("Cause", *columns), rows)


def disagreement(each: Comparison) -> str:
    output, passer = "right" if each.is_right else "damaged", "ours" if each.ours.passed else "ALE's"
    return f"{each.trial} ({output}; only {passer} passes). {each.explanation.text if each.explanation else ''}"


def fault(each: Comparison) -> str:
    verdicts = (f"{name}: {one.score}. {one.reason}" for name, one in (("Ours", each.ours), ("ALE's", each.ale)))
    return "\n    ".join((f"{each.task}, {each.trial}: {each.fault}.", *verdicts))


def estimate(coverage: Mapping[str, Coverage]) -> str:
    rows = []
    for label, name in LABELS.items():
        members = [each for each in coverage.values() if each.label == label]
        scripts = Counter(each.script for each in members)
        from_cards = sum(each.read == "card" for each in members)
        rows.append((name, len(members), *(scripts[script] for script in SCRIPTS), from_cards))
    return _table(("Our checks express it", "Tasks", *SCRIPTS.values(), "Labelled from the card alone"), rows)


def lacks(coverage: Mapping[str, Coverage]) -> str:
    wanted = Counter(lack for each in coverage.values() for lack in each.lacking.split())
    alone = Counter(each.lacking for each in coverage.values())
    rows = ((lack, count, alone[lack]) for lack, count in wanted.most_common() if count > 1)
    return _table(("What is lacking", "Tasks", "Tasks that lack nothing else"), rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join((lines[0], "|---|" + "---:|" * (len(header) - 1), *lines[1:]))
