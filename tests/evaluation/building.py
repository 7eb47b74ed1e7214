"""Small task folders and outputs for tests."""

import io
import zipfile

import openpyxl
import tomli_w

from evaluation.grading import grade
from evaluation.task import load_task

HEAD = {"format": 1, "title": "A small task", "subdomain": "accounting", "prompt": "Write the result to output/."}


def write_files(folder, files):
    """Fill a folder from {relative path: text or bytes}."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_task(folder, checks, files=None, gates=(), **settings):
    """A task folder. Checks and gates are dicts as in task.toml; `settings` are its other keys."""
    toml = tomli_w.dumps(HEAD | settings | {"gate": list(gates), "check": list(checks)})
    return write_files(folder, {"task.toml": toml} | (files or {}))


def build_task(folder, checks, files=None, gates=(), **settings):
    return load_task(write_task(folder, checks, files, gates, **settings))


def grade_check(folder, check, files, output, judge=None):
    """The CheckResult of a task with one check. `files` are the task's, such as {"reference/a.txt": "1"}."""
    task = build_task(folder / "task", [check], files)
    return grade(task, write_files(folder / "output", output), judge=judge).checks[0]


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(sheets):
    """An xlsx file's bytes, from {sheet name: rows}. Text that starts with = is a formula with no stored value."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def with_part_edited(archive, part, old, new):
    """A zip's bytes, with some bytes of one entry replaced."""
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        parts = {name: opened.read(name) for name in opened.namelist()}
    assert old in parts[part]
    return zipped(parts | {part: parts[part].replace(old, new)})
