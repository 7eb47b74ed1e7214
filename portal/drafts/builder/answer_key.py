"""What the builder learns from the answer key. The files are parsed apart from the web process, and once."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, TypeVar

from django.core.cache import cache

from evaluation.errors import GraderFailure, InvalidTask, UnreadableFile
from evaluation.isolation import confined
from portal.drafts.builder.columns import Columns, columns_in
from portal.drafts.layout import answer_key
from portal.drafts.tabs import fingerprint
from portal.folders import Contents, folder_digest, laid_out
from portal.models import Draft
from portal.refusals import Refused

T = TypeVar("T")

READING_SECONDS = 90


def table_columns(draft: Draft, reference: str, key: list[str], sheet: str) -> Columns:
    files = answer_key(draft)
    if reference not in files:
        raise Refused(f"{reference} is no longer in the answer key.")
    name = PurePosixPath(reference).name
    return _read(columns_in, {name: files[reference]}, name, key, sheet)


def _read(reader: Callable[..., T], files: Contents, path: str, *arguments: Any) -> T:
    def read() -> T:
        with laid_out(files) as root:
            try:
                return confined(reader, root / path, *arguments, seconds=READING_SECONDS)
            except (UnreadableFile, InvalidTask, GraderFailure) as error:
                raise Refused(f"The answer key could not be read. {error}") from error

    return cache.get_or_set(f"{reader.__name__}:{folder_digest(files)}:{fingerprint(arguments)}", read)  # type: ignore[return-value]
