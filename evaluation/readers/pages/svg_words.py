"""The elements and the words of an SVG. This needs no extra."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from evaluation.errors import UnreadableFile
from evaluation.readers.trees.xml import MAX_MEGABYTES, xml_text

SVG = "{http://www.w3.org/2000/svg}"

_DRAWN_TEXTS = ("text", "foreignObject", "flowRoot")
_TEXTS = (*_DRAWN_TEXTS, "title", "desc")
_UNSEEN = ("style", "script", "metadata")
_BLOCKS = ("p", "div", "br", "li", "td", "th", "flowPara")
_HIDDEN = re.compile(r"display\s*:\s*none")


def read_words(path: Path) -> str:
    """Each text on a line, in the order of the file. Of a drawing without any, its source is all there is to read."""
    root = parse_svg(path)
    return "\n".join(_lines(root, _TEXTS)) if any(_lines(root, _DRAWN_TEXTS)) else xml_text(path)


def write_words(text: str, path: Path) -> None:
    lines = re.sub(r"[\x00-\x08\x0e-\x1f]", "", text).splitlines()
    root = Element(f"{SVG}svg", width="800", height=str(20 * len(lines) + 20))
    for number, line in enumerate(lines, 1):
        ElementTree.SubElement(root, f"{SVG}text", x="10", y=str(20 * number)).text = line
    path.write_text(source_of(root), "utf-8")


def parse_svg(path: Path) -> Element:
    """ElementTree reads no other file, and expat bounds what entities grow to."""
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise UnreadableFile(f"{path.name} is larger than {MAX_MEGABYTES} MB, the limit for an SVG.")
    root = ElementTree.fromstring(xml_text(path).lstrip())
    if name_of(root) != "svg":
        raise UnreadableFile(f"{path.name} is XML, but not an SVG drawing.")
    for element in root.iter():  # an SVG that was cut out of a web page has no namespace
        if not element.tag.startswith("{"):
            element.tag = SVG + element.tag
    return root


def source_of(root: Element) -> str:
    return ElementTree.tostring(root, "unicode")


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def words_in(element: Element) -> str:
    return " ".join("".join(_pieces(element)).split())


def _lines(element: Element, kinds: tuple[str, ...]) -> Iterator[str]:
    if name_of(element) in kinds:
        yield words_in(element)
    elif is_seen(element):
        found = ([line for line in _lines(child, kinds) if line] for child in element)
        # A switch holds the same words for several kinds of viewer.
        for lines in [next(filter(None, found), [])] if name_of(element) == "switch" else found:
            yield from lines


def _pieces(element: Element) -> Iterator[str]:
    if not is_seen(element):
        return
    yield element.text or ""
    line = element.get("y")
    for child in element:
        moves_down = child.get("y", line) != line or (child.get("x") and child.get("dy"))
        line = child.get("y", line)
        gap = " " if moves_down or name_of(child) in _BLOCKS + _TEXTS else ""
        yield from (gap, *_pieces(child), child.tail or "")


def is_seen(element: Element) -> bool:
    is_hidden = element.get("display") == "none" or _HIDDEN.search(element.get("style", ""))
    return not is_hidden and name_of(element) not in _UNSEEN
