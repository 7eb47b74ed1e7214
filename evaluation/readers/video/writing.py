"""Writes video for the audit: quickly, and with little loss."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import takewhile
from math import inf
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image

from evaluation.errors import UnreadableFile
from evaluation.readers.media import open_media
from evaluation.readers.video.clip import Clip, Frame, video_streams
from evaluation.readers.video.colour import matrix_number

Change = Callable[[Frame], Image.Image | None]  # gives another picture for the frame, or None to keep it

_TICK = Fraction(1, 90_000)
_CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".webm": "webm", ".mkv": "matroska"}
_OPTIONS = {
    "libx264": {"preset": "ultrafast", "crf": "18"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "18", "b": "0"},
    "png": {"compression_level": "1"},
}
_BT709, _LIMITED = 1, 1  # in FFmpeg's numbering


def write_still(picture: Image.Image, path: Path, seconds: float = 1, count: int = 1) -> None:
    """The picture, as so many frames."""
    with _output(path) as output:
        encoder = _Encoder(output, picture.size, Fraction(count / seconds).limit_denominator(1001), "A" in picture.mode)
        frame = encoder.converted(_as_frame(picture))
        for place in range(count):
            encoder.add(frame, place * seconds / count, (place + 1) * seconds / count)
        encoder.finish()


def transcode(clip: Clip, path: Path, change: Change | None = None, until: float = inf) -> None:
    """The frames are stored upright, with square pixels. Sound is encoded again only if it must be."""
    is_plain = not clip.turns and clip.size == clip.stored_size
    with _output(path) as output, open_media(clip.path) as media:
        encoder = _Encoder(output, clip.size, Fraction(1 / clip.timing.period).limit_denominator(1001), clip.has_alpha)
        copies = _copies(media.streams.audio, output)
        sounds: dict[av.stream.Stream, av.stream.Stream] = {
            each: copies.get(each) or _sound_like(each, output) for each in media.streams.audio if each.codec_context
        }
        if is_plain and not clip.has_alpha and not (first := next(clip.frames()).stored).format.is_rgb:
            encoder.keep_colours_of(first)
        for frame in takewhile(lambda frame: frame.start < until, clip.frames()):
            picture = (change and change(frame)) or (None if encoder.keeps_colours else clip.picture(frame))
            start, end = (clip.timing.origin + time for time in (frame.start, frame.end))
            encoder.add(_as_frame(picture) if picture else frame.stored, start, end)
        encoder.finish()
        for packet in media.demux(*sounds) if sounds else ():
            if packet.stream in copies:
                _copy(packet, copies, output)
            else:
                _encode_sound(packet, cast(av.AudioStream, sounds[packet.stream]), output)


def remux(clip: Clip, path: Path, until: float) -> None:
    """The same packets in a new file, without decoding them. The video ends before the first packet after `until`."""
    with _output(path) as output, open_media(clip.path) as media:
        output.metadata["title"] = "Saved again"
        video = video_streams(media)[0]
        copies = _copies([video, *media.streams.audio], output)
        if video not in copies:
            raise UnreadableFile(f"The codec of {clip.path.name} cannot be saved in a {path.suffix} file.")
        copies[video].metadata.update(video.metadata)
        has_ended, tick = False, video.time_base or 0
        for packet in media.demux(*copies):
            has_ended |= packet.stream == video and (packet.pts or 0) * tick >= clip.timing.origin + until
            if packet.stream != video or not has_ended:
                _copy(packet, copies, output)


class _Encoder:
    def __init__(self, output: OutputContainer, size: tuple[int, int], rate: Fraction, alpha: bool) -> None:
        if output.format.name == "webm":
            codec, pixels = "libvpx-vp9", "yuva420p" if alpha else "yuv420p"
        elif alpha:
            codec, pixels = ("ffv1", "bgra") if output.format.name == "matroska" else ("png", "rgba")
        else:
            codec, pixels = "libx264", "yuv444p" if size[0] % 2 or size[1] % 2 else "yuv420p"
        self._output, self._scaler, self._durations = output, VideoReformatter(), dict[int | None, int]()
        self._stream = stream = cast(av.VideoStream, output.add_stream(codec, rate, _OPTIONS.get(codec, {})))
        stream.width, stream.height, stream.pix_fmt, stream.thread_count = *size, pixels, 1
        stream.codec_context.time_base = _TICK
        self.keeps_colours, self._matrix = False, "itu709" if pixels.startswith("yuv") else None
        if self._matrix:
            stream.colorspace, stream.color_range = _BT709, _LIMITED

    def keep_colours_of(self, frame: av.VideoFrame) -> None:
        """Frames that are coded like this one then need no detour through RGB."""
        self._stream.colorspace, self.keeps_colours = frame.colorspace, True
        self._matrix = {_BT709: "itu709", 9: "bt2020"}.get(frame.colorspace, "itu601")

    def converted(self, frame: av.VideoFrame) -> av.VideoFrame:
        stream, matrix = self._stream, matrix_number(self._matrix) if frame.format.is_rgb else None
        size, levels = (stream.width, stream.height), _LIMITED if self._matrix else None
        return self._scaler.reformat(
            frame, *size, stream.pix_fmt, dst_colorspace=matrix, dst_color_range=levels, threads=1
        )

    def add(self, frame: av.VideoFrame, start: float, end: float) -> None:
        frame = self.converted(frame)
        frame.pts, frame.time_base, frame.pict_type = round(start / _TICK), _TICK, 0
        self._durations[frame.pts] = round((end - start) / _TICK)
        if self._durations[frame.pts] > 0:
            self._write(self._stream.encode(frame))

    def finish(self) -> None:
        self._write(self._stream.encode(None))

    def _write(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts, 0)
            self._output.mux(packet)


@contextmanager
def _output(path: Path) -> Iterator[OutputContainer]:
    try:
        with path.open("wb") as file, av.open(file, "w", _CONTAINERS[path.suffix.lower()]) as output:
            yield output
    except av.FFmpegError as error:
        raise UnreadableFile(f"This video cannot be saved as a {path.suffix} file: {error.strerror}.") from error


def _as_frame(picture: Image.Image) -> av.VideoFrame:
    return av.VideoFrame.from_ndarray(np.asarray(picture), "rgba" if picture.mode == "RGBA" else "rgb24")


def _copies(streams: Iterable[av.stream.Stream], output: OutputContainer) -> dict[av.stream.Stream, av.stream.Stream]:
    supported = output.supported_codecs
    usable = (stream for stream in streams if stream.codec_context and stream.codec_context.name in supported)
    return {stream: output.add_stream_from_template(stream, opaque=True) for stream in usable}


def _sound_like(stream: av.AudioStream, output: OutputContainer) -> av.AudioStream:
    codec = "libopus" if output.format.name == "webm" else "aac"
    sound = output.add_stream(codec, 48_000, layout=f"{stream.channels}c", bit_rate=160_000 * stream.channels)
    return cast(av.AudioStream, sound)


def _encode_sound(packet: av.Packet, sound: av.AudioStream, output: OutputContainer) -> None:
    for frame in packet.decode():
        output.mux(sound.encode(cast(av.AudioFrame, frame)))
    if not packet.size:
        output.mux(sound.encode(None))


def _copy(packet: av.Packet, copies: dict[av.stream.Stream, av.stream.Stream], output: OutputContainer) -> None:
    if packet.size:
        packet.stream = copies[packet.stream]
        output.mux(packet)
