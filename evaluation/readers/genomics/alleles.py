"""One alternate allele of a VCF record, with the part of each field that is about it, as `bcftools norm -m-` gives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from evaluation.readers.genomics import GENOTYPE, JOINT, PHASED

Cells = tuple[tuple[str, str], ...]

# The specification fixes these. Files often leave them out of the header, or declare them with any length.
_RESERVED = {
    **dict.fromkeys(("AC", "AF", "CIGAR", "EC", "MLEAC", "MLEAF"), "A"),
    **dict.fromkeys(("AD", "ADF", "ADR"), "R"),
    **dict.fromkeys(("GL", "GP", "PL", "PP"), "G"),
}
_NUMBERS = re.compile(r"(?:[-+]?[\d.]+(?:[eE][-+]?\d+)?(?:,|$)){2,10}")
_MISSING = re.compile(r"[.,]*")


@dataclass(frozen=True)
class Allele:
    index: int  # the first alternate allele is 1
    among: int  # how many alternate alleles the record has
    lengths: Mapping[str, str]  # each field's Number in the header, by a name such as INFO/AF

    def cells(self, field: str, value: str) -> Cells:
        if field == "FORMAT/GT":
            return genotype_cells(value, self.index, self.among)
        if self.among > 1 and "," in value:
            values = value.split(",")
            value = ",".join(values[place] for place in self._places(field, len(values)))
        return _cells(field, value)

    def _places(self, field: str, count: int) -> range | tuple[int, ...]:
        """A field that is not declared is known by the number of its values."""
        own, alleles, declared = self.index, self.among + 1, self.lengths.get(field)
        kinds = "ARG" if declared is None else declared
        if declared in (None, ".", "-1"):
            kinds = _RESERVED.get(field.partition("/")[2], kinds)
        if "A" in kinds and count == self.among:
            return (own - 1,)
        if ("R" in kinds or "G" in kinds) and count == alleles:  # a haploid call has a genotype for each allele
            return (0, own)
        if "G" in kinds and count == alleles * (alleles + 1) // 2:
            return (0, own * (own + 1) // 2, own * (own + 1) // 2 + own)
        return range(count)


def trimmed(position: str, ref: str, alt: str) -> tuple[str, str, str]:
    """Less the bases that both alleles share at their ends, but for one that an indel needs."""
    ref, alt = ref.upper(), alt.upper() if alt.isalpha() else alt
    spare = min(len(ref), len(alt)) - 1
    if spare < 1 or not alt.isalpha():
        return position, ref[:1] if alt in ("*", "<*>", "<NON_REF>") else ref, alt
    end = next((count for count in range(spare) if ref[-1 - count] != alt[-1 - count]), spare)
    start = next((count for count in range(spare - end) if ref[count] != alt[count]), spare - end)
    return str(int(position) + start), ref[start : len(ref) - end], alt[start : len(alt) - end]


@lru_cache(maxsize=4096)
def genotype_cells(written: str, index: int = 1, among: int = 1) -> Cells:
    """0|1, 1|0 and 1/0 are all 0/1. Another alternate allele counts as 0. Only unlike alleles have a phase."""
    alleles = re.split(r"[/|]", written.lstrip("/|"))
    if among > 1:
        alleles = [str(int(each == str(index))) if each.isdigit() else each for each in alleles]
    if set(alleles) <= {".", ""}:
        return ()
    is_phased = "|" in written and "/" not in written and len(set(alleles)) > 1
    return ((GENOTYPE, "/".join(sorted(alleles))), *[(PHASED, "|".join(alleles))] * is_phased)


@lru_cache(maxsize=2**16)
def _cells(field: str, value: str) -> Cells:
    """Each number of a short list has a column of its own, so that a tolerance applies to it."""
    if _MISSING.fullmatch(value):
        return ()
    if "," in value and _NUMBERS.fullmatch(value):
        return tuple((f"{field}[{place}]", each) for place, each in enumerate(value.split(",")) if each.strip("."))
    return ((field, value.rstrip(",").replace(",", JOINT)),)
