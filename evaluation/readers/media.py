"""Opens a sound or video file so that FFmpeg can read nothing but that file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from evaluation.errors import UnreadableFile

_LIMITS = {
    # FFmpeg goes by content, not by name, and many of its formats are playlists. These hold the media themselves.
    "format_whitelist": "aac,aiff,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,mxf,ogg,w64,wav,wv",
    # No protocol has this name. The file is handed over open, so FFmpeg needs none, not even "file".
    "protocol_whitelist": "none",
}


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """Raises one of PyAV's errors for a file in no such container. `Format.opening` makes that UnreadableFile."""
    if not path.stat().st_size:  # FFmpeg would seek to before its start
        raise UnreadableFile(f"{path.name} is empty.")
    with path.open("rb") as file, av.open(file, "r", container_options=_LIMITS, metadata_errors="replace") as media:
        yield media
