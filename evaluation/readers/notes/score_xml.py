"""The XML of a MusicXML file, cut down to what sounds.

Most of a file is engraving. music21 spends most of its time on that, and refuses whole scores over faults in it.
"""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from zipfile import ZipFile, is_zipfile

from evaluation.errors import UnreadableFile
from evaluation.readers.trees.xml import MAX_MEGABYTES, xml_text

CONTAINER = "META-INF/container.xml"

_SOUNDING = {
    "part": {"measure"},
    "measure": {"attributes", "note", "backup", "forward", "direction", "sound"},
    "attributes": {"divisions", "time", "transpose"},
    "note": {"grace", "chord", "pitch", "rest", "duration", "tie"},
    "backup": {"duration"},
    "forward": {"duration"},
    "direction": {"direction-type", "sound", "offset"},
    "direction-type": {"metronome"},
}
_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


def read_score(path: Path) -> Element:
    """ElementTree reads no external entity, and no DTD."""
    if is_zipfile(path):
        root = _unpacked(path)
    else:
        _check_size(path.stat().st_size, path)
        root = ElementTree.fromstring(xml_text(path).lstrip())
    if root.tag != "score-partwise":
        raise UnreadableFile(f"{path.name} is not MusicXML in the usual form, which starts with <score-partwise>.")
    return root


def _unpacked(path: Path) -> Element:
    with ZipFile(path) as archive:

        def parsed(name: str) -> Element:
            _check_size(archive.getinfo(name).file_size, path)
            return ElementTree.fromstring(archive.read(name))

        return parsed(parsed(CONTAINER).findall(".//{*}rootfile")[0].attrib["full-path"])


def _check_size(size: int, path: Path) -> None:
    if size > MAX_MEGABYTES * 2**20:
        raise UnreadableFile(f"{path.name} holds more than {MAX_MEGABYTES} MB of XML, which is the limit.")


def drum_keys(listed: Element) -> dict[str | None, int]:
    """The MIDI key of each drum of a <score-part>."""
    instruments = listed.iterfind("midi-instrument")
    return {each.get("id"): int(key) - 1 for each in instruments if (key := each.findtext("midi-unpitched"))}


def cut_down(part: Element, drums: dict[str | None, int]) -> None:
    for note in part.iter("note"):
        _make_plain(note, drums)
    for direction in part.iterfind("*/direction"):
        if direction.find("sound[@tempo]") is not None:  # it says how the metronome mark is played
            direction[:] = [child for child in direction if child.tag != "direction-type"]
    _keep_sounding(part)


def set_pitch(pitch: Element, key: int) -> None:
    step = max((step for step, semitones in _SEMITONES.items() if semitones <= key % 12), key=_SEMITONES.__getitem__)
    pitch.clear()
    for name, value in (("step", step), ("alter", key % 12 - _SEMITONES[step]), ("octave", key // 12 - 1)):
        SubElement(pitch, name).text = str(value)


def _make_plain(note: Element, drums: dict[str | None, int]) -> None:
    """A cue note is silent, and a drum is played by its key, or else by its place on the staff."""
    if note.find("tie") is None:
        note.extend([Element("tie", tied.attrib) for tied in note.iterfind("notations/tied") if _is_a_tie(tied)])
    if note.find("cue") is not None:
        is_timed = note.find("chord") is None and note.find("grace") is None
        note.tag = "forward" if is_timed else "silent"
    elif (drum := note.find("unpitched")) is not None:
        named = next((each.get("id") for each in note.iterfind("instrument")), next(iter(drums), None))
        place = 12 * (int(drum.findtext("display-octave", 4)) + 1) + _SEMITONES[drum.findtext("display-step", "B")]
        drum.tag = "pitch"
        set_pitch(drum, drums.get(named, place))


def _is_a_tie(tied: Element) -> bool:
    return tied.get("type") in ("start", "stop")


def _keep_sounding(element: Element) -> None:
    element[:] = [child for child in element if child.tag in _SOUNDING[element.tag]]
    for child in element:
        if child.tag in _SOUNDING:
            _keep_sounding(child)
    element[:] = [child for child in element if len(child) or not child.tag.startswith("direction")]
    if element.tag == "note":
        element.attrib.clear()
