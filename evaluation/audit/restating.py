"""Whether a text restates the values of an answer key: as HTML, a log, code, a map of JSON or any other layout."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log2

from evaluation.audit.answers import Answers
from evaluation.readers.numbers import read_number

_WORD = re.compile(r"((?<![\w.])-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\w|\.\d)|[^\W_]+)")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
_REACH = 24  # words on either side of a label
_ROWS_TRIED = 300
_MOST_MENTIONS = 6  # of one label. With more, picking its value out is work
_TELLING_BITS = 20
_LONGEST_STRIDE = 12


@dataclass(frozen=True)
class Wording:
    """A text as its words and numbers, in small letters, and what stands between them."""

    text: str

    @cached_property
    def _split(self) -> list[str]:
        return _WORD.split(self.text.casefold())

    @cached_property
    def words(self) -> list[str]:
        return self._split[1::2]

    @cached_property
    def gaps(self) -> list[str]:
        """The one after each word, whatever its white space."""
        return [gap.strip() for gap in self._split[2::2]]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, word in enumerate(self.words):
            places[word].append(place)
        return dict(places)

    @cached_property
    def numbers(self) -> list[float]:
        return [float(word) for word in self.words if _NUMBER.fullmatch(word)]

    def ends_of(self, label: Sequence[str]) -> list[int]:
        """Where the words of a label stand together, in any order: the place of the last of them."""
        rarest = min(label, key=lambda word: len(self.places.get(word, ())))
        found = []
        for place in self.places.get(rarest, [])[:1000]:
            first = max(0, place - 2 * len(label) + 2)
            near = self.words[first : place + 2 * len(label) - 1]
            if set(label) <= set(near):
                furthest_first = sorted(enumerate(near, first), key=lambda pair: -abs(pair[0] - place))
                nearest = {word: at for at, word in furthest_first}
                found.append(max(nearest[word] for word in label))
        return found


@dataclass(frozen=True)
class _Value:
    """One cell: its first word or, if it is a number, that with the leeway of its rounding."""

    word: str
    number: float | None = None
    leeway: float = 0

    @classmethod
    def of(cls, cell: str) -> "_Value":
        if number := read_number(cell):
            leeway = float(number.last_place) * 0.5001 if number.last_place < 1 else 0
            return cls(f"{number.value.normalize():f}", float(number.value), leeway)
        return cls(max(Wording(cell).words, key=len, default=""))

    def is_spelled(self, word: str) -> bool:
        if self.number is None or not _NUMBER.fullmatch(word):
            return word == self.word
        return abs(float(word) - self.number) <= self.leeway

    @property
    def digits(self) -> int:
        return len(self.word.replace(".", "").strip("-0")) if self.number is not None else 0


class Restatement:
    """Values that are picked from among others of their kind are not restated: that is a task of finding them.

    With `among_others` they are, as the labels of a test set are in a table that also holds the training set.
    """

    def __init__(self, answers: Answers, among_others: bool) -> None:
        self._among_others, self._is_table = among_others, answers.is_table
        self._labels = [Wording(label).words for label in answers.labels[:_ROWS_TRIED]]
        self._label_words = {word for label in answers.labels for word in Wording(label).words}
        self._columns = [list(map(_Value.of, cells[:_ROWS_TRIED])) for cells in answers.columns]
        self._all_cells = answers.columns

    def is_in(self, text: Wording) -> bool:
        if not self._is_table:
            return all(self._are_all_in(column, text) for column in self._columns)
        pairs = list(zip(self._columns, self._all_cells, strict=True))
        is_telling = sum(map(_bits, self._columns)) >= _TELLING_BITS
        return is_telling and all(self._holds_column(own, cells, text) for own, cells in pairs)

    def _holds_column(self, column: list[_Value], cells: Sequence[str], text: Wording) -> bool:
        if self._are_labelled(column, text):
            return True
        rows = list(zip(self._labels[:3], column, strict=False))
        has_labels = bool(rows) and all(label and _distances(label, value, text, most=1000) for label, value in rows)
        return not has_labels and _run_in(column, cells, text)

    def _are_labelled(self, column: list[_Value], text: Wording) -> bool:
        """Each value stands near its label: at one distance for all, unless the values tell the rows apart."""
        rows = [(label, value) for label, value in zip(self._labels, column, strict=False) if label and value.word]
        counts = Counter(value.word for _, value in rows)
        # In a prediction, nearly all is as good as all. Elsewhere, the few that differ may be what is to be mended.
        misses = min(len(rows) // 10, (len(rows) - max(counts.values(), default=0)) // 3) * self._among_others
        found: list[dict[int, int]] = []
        for label, value in rows:
            found.append(_distances(label, value, text))
            if len(found) - sum(map(bool, found)) > misses:
                return False
        if not rows:
            return False
        distance, count = Counter(each for own in found for each in own).most_common(1)[0]
        if count < len(rows) - misses and not (len(counts) > 0.9 * len(rows) and _bits(column) > 6 * len(rows)):
            return False
        ends = [own[distance] for own in found if distance in own]
        return self._among_others or not self._has_other_rows(text, ends, distance)

    def _has_other_rows(self, text: Wording, ends: list[int], distance: int) -> bool:
        """Whether another label stands with a value in just the way that ours do."""

        def layout(end: int) -> tuple[object, ...]:
            first, last = sorted((end, end + distance))
            return (_kind(text.words[end]), _kind(text.words[end + distance]), *text.gaps[first:last], text.gaps[end])

        usual = set(map(layout, ends))
        others = range(max(0, -distance), len(text.words) - max(0, distance))
        strangers = (end for end in others if text.words[end] not in self._label_words and text.words[end] != "total")
        return any(layout(end) in usual for end in strangers)

    def _are_all_in(self, column: list[_Value], text: Wording) -> bool:
        """Named results may be restated under other names. Chance would not put them all in one short text."""
        numbers = [value for value in column if value.number is not None]
        telling = {value.word for value in numbers if value.digits >= 3}
        if _bits(numbers) < _TELLING_BITS or len(telling) < 2 or len(text.numbers) > 20 * len(numbers) + 200:
            return False
        if not all(any(abs(each - (value.number or 0)) <= value.leeway for each in text.numbers) for value in numbers):
            return False
        fractions = {each for each in text.numbers if each % 1}
        return self._among_others or len(fractions) <= 2 * len(numbers)


def _distances(label: list[str], value: _Value, text: Wording, most: int = _MOST_MENTIONS) -> dict[int, int]:
    """From the label to each nearby word that spells the value, with the place where the label ends."""
    ends = text.ends_of(label)
    is_number = all(map(_NUMBER.fullmatch, label))  # such as 3, which is there many times as something else
    return {
        place - end: end
        for end in (ends if is_number or len(ends) <= most else ())
        for place in range(max(0, end - _REACH), min(len(text.words), end + _REACH + 1))
        if place != end and value.is_spelled(text.words[place])
    }


def _run_in(column: list[_Value], cells: Sequence[str], text: Wording) -> bool:
    """Whether the numbers stand in an unbroken row or column of their own, without labels and in any order."""
    if len(column) < 4 or any(value.number is None for value in column) or _bits(column) < 5 * len(column):
        return False
    numbers = list(filter(None, map(read_number, cells)))
    places = max(0, -min(number.last_place for number in numbers).adjusted())
    digits = max(value.digits for value in column)

    def rounded(number: float) -> float:
        return float(f"{round(number, places):.{min(digits, 15)}g}")

    wanted, steps = Counter(rounded(float(number.value)) for number in numbers), list(map(rounded, text.numbers))
    if wanted.keys() - set(steps):
        return False
    for stride in range(1, _LONGEST_STRIDE + 1):
        for offset in range(stride):
            run: list[float | None] = []
            for each in [*steps[offset::stride], None]:
                if each in wanted:
                    run.append(each)
                elif run and Counter(run) == wanted and (stride == 1 or len(run) + 1 >= len(steps) // stride):
                    return True
                else:
                    run = []
    return False


def _bits(column: Sequence[_Value]) -> float:
    """Roughly, how much a match of all the values says: by their digits, or else by how rare each is in its column."""
    counts = Counter(value.word for value in column)
    lengths = {value.word: value.digits for value in column}.values()
    by_digits = sum(3 * min(digits, 6) for digits in lengths if digits > 1)
    return max(by_digits, sum(log2(len(column) / counts[value.word]) for value in column))


def _kind(word: str) -> str:
    return "9" if _NUMBER.fullmatch(word) else re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", word))
