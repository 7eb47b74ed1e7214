"""Whether two names, as people type them, mean one organisation. A doubt counts as a match."""

import re
import unicodedata
from functools import lru_cache

FILLERS = {"the", "of", "and", "for", "at", "de"}
LEGAL_FORMS = {
    *("inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "limited", "llc", "llp", "lp", "plc"),
    *("gmbh", "ag", "kg", "sa", "sas", "sarl", "srl", "spa", "bv", "nv", "ab", "as", "oy", "pty", "pvt", "kk", "group"),
}
SHORT_FORMS = {"univ": "university", "uni": "university", "inst": "institute", "intl": "international", "st": "saint"}
NO_ORGANISATION = {"", "none", "na", "independent", "selfemployed", "freelance", "freelancer", "retired"}


def same_organisation(one: str, other: str) -> bool:
    """Either may add a department or a place, as in "Acme (Leeds)" or "Finance, Acme"."""
    pairs = [(one.partition("(")[0], other.partition("(")[0])]
    pairs += [(part, other) for part in _parts(one)] + [(one, part) for part in _parts(other)]
    return any(_match(*pair) for pair in pairs)


def _parts(name: str) -> list[str]:
    return [name, *re.split(r"[,;/()]| [-–—] ", name)]


@lru_cache(maxsize=4096)
def _match(one: str, other: str) -> bool:
    ours, theirs = _words(one), _words(other)
    if not NO_ORGANISATION.isdisjoint({"".join(ours), "".join(theirs)}):
        return False
    alike = "".join(ours) == "".join(theirs) or sorted(ours) == sorted(theirs)
    return alike or _abbreviates(ours, theirs) or _abbreviates(theirs, ours)


def _abbreviates(short: list[str], long: list[str]) -> bool:
    return len(long) >= 3 and short == ["".join(word[0] for word in long)]


def _words(name: str) -> list[str]:
    letters = "".join(
        each for each in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(each)
    )
    words = re.findall(r"[^\W_]+", re.sub(r"['’]|(?<=\b\w)\.", "", letters))
    words = [SHORT_FORMS.get(word, word) for word in words if word not in FILLERS]
    while len(words) > 1 and words[-1] in LEGAL_FORMS:
        words.pop()
    return words
