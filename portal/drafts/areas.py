"""A draft's files as its pages group them."""

import re
from collections import defaultdict
from dataclasses import dataclass

from portal.drafts.layout import variant_folder
from portal.folders import within
from portal.models import Draft, DraftFile
from portal.versions import agent_files, is_answer_key

# Files by the name that a page shows for them.
Listing = dict[str, DraftFile]

FILES_LISTED = 200
_SHOWN_IN_AN_AREA = re.compile(r"(variants/[^/]+/)?(input|software|reference|examples/[^/]+)/")


@dataclass(frozen=True)
class Group:
    """The files of an area that lie in one of its folders, or in none."""

    folder: str
    files: list[tuple[str, DraftFile]]

    @property
    def listed(self) -> list[tuple[str, DraftFile]]:
        return self.files[:FILES_LISTED]

    @property
    def unlisted(self) -> int:
        return len(self.files[FILES_LISTED:])


@dataclass(frozen=True)
class Area:
    folder: str
    variant: str
    files: Listing

    @property
    def is_answer_key(self) -> bool:
        return is_answer_key(f"{self.folder}/")

    @property
    def name(self) -> str:
        return self.folder.rpartition("/")[2]

    @property
    def size(self) -> int:
        return sum(file.blob.size for file in self.files.values())

    def groups(self) -> list[Group]:
        by_folder = defaultdict(list)
        for name, file in self.files.items():
            by_folder[name.partition("/")[0] if "/" in name else ""].append((name, file))
        return [Group(*each) for each in sorted(by_folder.items())]


def areas(draft: Draft, folder: str) -> list[Area]:
    """Variants have inputs and answer keys of their own, and share software. An imported task may do otherwise."""
    files = _listing(draft)
    usual = [""] if folder == "software" else draft.variants or [""]
    every = (_area(files, variant_folder(variant, folder), variant) for variant in [*draft.variants, ""])
    return [area for area in every if area.files or area.variant in usual]


def examples(draft: Draft) -> list[Area]:
    files = _listing(draft)
    found = []
    for variant in ["", *draft.variants]:
        parent = variant_folder(variant, "examples")
        names = dict.fromkeys(path.partition("/")[0] for path in within(files, parent) if "/" in path)
        found += [_area(files, f"{parent}/{name}", variant) for name in names]
    return found


def other_files(draft: Draft) -> Area:
    """What else an imported folder held, such as its grading scripts."""
    files = {path: file for path, file in _listing(draft).items() if not _SHOWN_IN_AN_AREA.match(path)}
    return Area("", "", {path: file for path, file in files.items() if path != "task.toml"})


def answers_in_sight(draft: Draft) -> list[str]:
    """Files that were dropped on both areas. The audit also finds copies that were resaved or packed."""
    answers = {file.blob for area in areas(draft, "reference") for file in area.files.values() if file.blob.size}
    return [path for path, blob in draft.contents().items() if blob in answers and not is_answer_key(path)]


def seen_by_agent(draft: Draft, variant: str) -> Area:
    return Area("", variant, agent_files(_listing(draft), variant))


def _listing(draft: Draft) -> Listing:
    return {file.path: file for file in draft.files.select_related("blob")}


def _area(files: Listing, folder: str, variant: str) -> Area:
    return Area(folder, variant, within(files, folder))
