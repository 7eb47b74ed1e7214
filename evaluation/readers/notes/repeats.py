"""The order in which the bars of a MusicXML score are played.

music21's own expander refuses a repeat sign that has no partner, reads no jump from a <sound> element, and takes
several times as long as reading the score.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

# The attribute of <sound> for each mark, and the words that stand for it in a file without one.
_WORDS = {
    "dacapo": r"(d\. ?c\b\.?|da capo)( .*)?",
    "dalsegno": r"(d\. ?s\b\.?|dal segno)( .*)?",
    "tocoda": r"(to|al) coda\b.*",
    "fine": r"fine\.?",
    "coda": r"coda\.?",
    "segno": r"segno",
}


@dataclass
class _Bar:
    marks: set[str] = field(default_factory=set)
    opens: bool = False  # a repeated passage
    times: int = 0  # how often the passage that it closes is played
    turns: frozenset[int] = frozenset()  # on which it is played, if it lies under the bracket of an ending
    leads_back: bool = False  # that ending closes with a repeat sign


def playing_order(measures: Sequence[Sequence[Element]]) -> Iterator[int]:
    """`measures` has each bar in all the parts. After D.C. or D.S., repeats are not taken until the coda."""
    bars = _bars(measures)
    at, start, turn, returning, jumped = 0, 0, 1, False, set[int]()
    while at < len(bars):
        bar = bars[at]
        if at != start and (bar.opens or (bars[at - 1].turns and not bar.turns)):
            start, turn = at, 1
        if bar.turns and (bar.leads_back if returning else turn not in bar.turns):
            at += 1
            continue
        yield at
        if returning and "fine" in bar.marks:
            return
        if returning and bar.marks & {"tocoda", "coda"} and at not in jumped and (coda := _coda(bars, at, max(jumped))):
            at, start, turn, returning = coda, coda, 1, False
        elif bar.times and not returning and at not in jumped and (bar.turns or turn < bar.times):
            at, turn = start, turn + 1
        elif bar.marks & {"dacapo", "dalsegno"} and at not in jumped:
            jumped.add(at)
            at, returning = _segno(bars, at) if "dalsegno" in bar.marks else 0, True
        else:
            returning, at = returning and at != max(jumped), at + 1
            start, turn = (at, 1) if bar.times else (start, turn)


def _segno(bars: list[_Bar], jump: int) -> int:
    return next((at for at in range(jump, -1, -1) if "segno" in bars[at].marks), 0)


def _coda(bars: list[_Bar], leaving: int, jump: int) -> int | None:
    """It follows the bar of the D.C. or D.S., with a sign of its own or without."""
    unmarked = jump + 1 if "tocoda" in bars[leaving].marks and jump + 1 < len(bars) else None
    return next((at for at in range(jump + 1, len(bars)) if "coda" in bars[at].marks), unmarked)


def _bars(measures: Sequence[Sequence[Element]]) -> list[_Bar]:
    bars = [_Bar(_marks(parts)) for parts in measures]
    bracket: list[_Bar] = []
    for at, (bar, parts) in enumerate(zip(bars, measures, strict=True)):
        lines = [line for measure in parts for line in measure.iterfind("barline")]
        for line in lines:
            if line.find("repeat[@direction='forward']") is not None:
                bars[min(at + (line.get("location") == "right"), len(bars) - 1)].opens = True
            if (repeat := line.find("repeat[@direction='backward']")) is not None:
                bars[max(at - (line.get("location") == "left"), 0)].times = int(repeat.get("times", 2))
        endings = {ending.get("type"): ending.get("number", "") for line in lines for ending in line.iterfind("ending")}
        if "start" in endings:
            bracket, bar.turns = [bar], frozenset(map(int, re.findall(r"\d+", endings["start"])))
        elif bracket and not bar.opens:
            bar.turns = bracket[0].turns
            bracket.append(bar)
        if bar.times or bar.opens > ("start" in endings) or endings.keys() - {"start"}:
            for each in bracket:
                each.leads_back = bool(bar.times)
            bracket = []
    _widen_first_endings(bars)
    return bars


def _widen_first_endings(bars: list[_Bar]) -> None:
    """A bracket may be drawn shorter than its ending, which lasts until the repeat sign before the next bracket."""
    last = None
    for at, bar in enumerate(bars):
        if last is not None and bar.turns and 1 not in bar.turns and bars[at - 1].times:
            for each in bars[last:at]:
                each.turns, each.leads_back = bars[last].turns, True
        if bar.turns:
            last = None if bar.leads_back else at


def _marks(parts: Sequence[Element]) -> set[str]:
    sounds = {name for part in parts for sound in part.iter("sound") for name, value in sound.items() if value != "no"}
    if played := sounds & _WORDS.keys():
        return played
    signs = [sign for part in parts for sign in part.iterfind("*/direction-type/*")]
    words = [" ".join((sign.text or "").lower().split()) for sign in signs if sign.tag == "words"]
    named = {mark for mark, pattern in _WORDS.items() for text in words if re.fullmatch(pattern, text)}
    return named | ({sign.tag for sign in signs} & {"segno", "coda"})
