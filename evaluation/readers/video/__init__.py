"""Video as a player shows it: upright, with square pixels, in RGB, and timed from its first frame."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from evaluation.readers.media import open_media
from evaluation.readers.video.clip import Clip, read_clip, video_streams
from evaluation.readers.video.writing import write_still

__all__ = ["Clip", "read_clip", "read_frames", "read_video", "validate_video", "write_video"]


def read_video(path: Path) -> Image.Image:
    """The first frame."""
    return next(read_frames(path))


def read_frames(path: Path) -> Iterator[Image.Image]:
    clip = read_clip(path)
    return (clip.picture(frame) for frame in clip.frames())


def validate_video(path: Path) -> None:
    """These containers may also hold sound alone."""
    with open_media(path) as media:
        if media.streams.audio and not video_streams(media):
            next(media.decode(audio=0))
            return
    read_clip(path)


def write_video(image: Image.Image, path: Path) -> None:
    """One second of the picture."""
    write_still(image, path)
