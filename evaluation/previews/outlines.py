"""As much of a tree as fits a page, with its first branches open."""

import json
from collections import deque
from itertools import islice

from evaluation.previews.rows import shortened
from evaluation.readers.trees.tree import Place, Tree, children, is_branch, label
from evaluation.results import Node, Outline

_NODES, _CHILDREN, _DEPTH = 3000, 200, 16
_OPEN_LINES = 30
_ON_ONE_LINE = 80  # characters of a list of plain values


def outline(title: str, tree: Tree) -> Outline:
    counts = _counts(tree)
    opened = _opened(counts)

    def node(place: Place, value: Tree) -> Node:
        name = shortened(label(place[-1])) if place else ""
        if place not in counts:
            return Node(label=name, text=shortened(_spelt(value)))
        inner = tuple(node((*place, step), child) for step, child in islice(children(value), counts[place]))
        left_out = len(value) - len(inner)
        return Node(label=name, text=_summary(value), children=inner, left_out=left_out, is_open=place in opened)

    root = node((), tree)
    note = "The tree is too large to be shown whole. Each branch says how much it leaves out."
    return Outline(title=title, root=root, note=note if _is_cut(root) else "")


def _counts(tree: Tree) -> dict[Place, int]:
    """How many children each branch shows. Breadth first, so that a long branch cannot crowd out the keys after it."""
    counts, room = {}, _NODES
    waiting: deque[tuple[Place, Tree]] = deque([((), tree)])
    while waiting:
        place, branch = waiting.popleft()
        counts[place] = count = min(len(branch), _CHILDREN, room) if len(place) < _DEPTH else 0
        room -= count
        waiting += [((*place, step), child) for step, child in islice(children(branch), count) if _folds(child)]
    return counts


def _opened(counts: dict[Place, int]) -> set[Place]:
    """A lone branch, such as the root of an XML file, is open however long it is."""
    opened: set[Place] = set()
    lines = 0
    for place, count in counts.items():
        is_lone = lines == len(place)
        if is_lone or (count and place[:-1] in opened and lines + count <= _OPEN_LINES):
            opened.add(place)
            lines += count
    return opened


def _is_cut(node: Node) -> bool:
    return bool(node.left_out) or any(map(_is_cut, node.children))


def _folds(value: Tree) -> bool:
    if not is_branch(value):
        return False
    is_flat = isinstance(value, list) and len(value) < _ON_ONE_LINE and not any(map(is_branch, value))
    return not (is_flat and len(_spelt(value)) <= _ON_ONE_LINE)


def _summary(branch: Tree) -> str:
    """With its first plain values, by which one record of a list is told from the next."""
    size = f"{len(branch):,} {'key' if isinstance(branch, dict) else 'item'}{'' if len(branch) == 1 else 's'}"
    plain = [(step, _spelt(child)) for step, child in islice(children(branch), 3) if not is_branch(child)]
    first = [text if isinstance(step, int) else f"{label(step)} = {text}" for step, text in plain]
    return shortened(f"{size} ({', '.join(first)}{', …' if len(first) < len(branch) else ''})") if first else size


def _spelt(value: Tree) -> str:
    """Text is in quotes where the format tells "1" from 1."""
    if isinstance(value, list):
        return f"[{', '.join(map(_spelt, value))}]"
    if isinstance(value, str):
        return f'"{value}"' if type(value) is str else str(value)
    return value.decode() if isinstance(value, bytes) else json.dumps(value)
