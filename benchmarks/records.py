"""Grades VCF, BED, FASTA and SMILES files under their proposed checks. The target is 100,000 records in seconds."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import tomli_w

from evaluation.grading import grade
from evaluation.proposal import propose_grading
from evaluation.task import load_task

HEAD = {"format": 1, "title": "Many records", "subdomain": "accounting", "prompt": "Write the file."}
VCF_HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ttumour\tnormal\n"
LINKS = ("C", "CC(=O)", "N", "c1ccc(cc1)", "CO", "[C@H](F)", "C(C)(C)", "CS", "C(Cl)", "C=C")


def variant(number: int, chance: Random) -> str:
    def call() -> str:
        depths = chance.randrange(60), chance.randrange(60)
        return f"{chance.choice(['0/0', '0/1', '1|0', '1/1'])}:{depths[0]},{depths[1]}:{sum(depths)}"

    info = f"DP={chance.randrange(200)};AF={chance.random():.3f};MQ={chance.uniform(20, 60):.2f}"
    return f"chr1\t{number * 30}\t.\tA\tG\t{chance.uniform(0, 999):.2f}\tPASS\t{info}\tGT:AD:DP\t{call()}\t{call()}\n"


def interval(number: int, chance: Random) -> str:
    return f"chr1\t{number * 300}\t{number * 300 + 150}\tpeak_{number}\t{chance.randrange(1000)}\t+\n"


def sequence(number: int, chance: Random) -> str:
    return f">read_{number}\n{''.join(chance.choices('ACGT', k=150))}\n"


def molecule(number: int, chance: Random) -> str:
    return f"C{''.join(LINKS[int(digit)] for digit in f'{number:06}')}C(=O)O compound_{number}\n"


# With the share of the records that each gets.
FILES: dict[str, tuple[str, Callable[[int, Random], str], float]] = {
    "calls.vcf": (VCF_HEADER, variant, 1),
    "peaks.bed": ("", interval, 1),
    "reads.fasta": ("", sequence, 1),
    "library.smi": ("", molecule, 0.1),
}


def write_case(folder: Path, name: str, count: int) -> None:
    """The task is proposed from a few records, so that nothing of the large files has been read before."""
    header, record, _ = FILES[name]
    chance = Random(0)
    records = [record(number, chance) for number in range(1, count + 1)]
    for part in ("reference", "output"):
        (folder / part).mkdir()
    (folder / "reference" / name).write_text(header + "".join(records[:100]))
    proposal = propose_grading(folder / "reference")
    gates, checks = ([each.check.to_dict() for each in part] for part in (proposal.gates, proposal.checks))
    (folder / "task.toml").write_text(tomli_w.dumps(HEAD | {"gate": gates, "check": checks}))
    (folder / "reference" / name).write_text(header + "".join(records))
    (folder / "output" / name).write_text(header + "".join(reversed(records)))


def measurements(count: int) -> Iterator[str]:
    for name, (_, _, share) in FILES.items():
        with TemporaryDirectory() as place:
            write_case(folder := Path(place), name, int(count * share))
            start = time.process_time()
            score = grade(load_task(folder), folder / "output").score
            yield f"{name}: {int(count * share):,} records, {time.process_time() - start:.1f} s of CPU, score {score:g}"


if __name__ == "__main__":
    for line in measurements(int(sys.argv[1]) if sys.argv[1:] else 100_000):
        print(line)
