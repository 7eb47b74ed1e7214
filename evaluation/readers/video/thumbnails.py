"""Frames scaled far down, at a small part of the cost of decoding them."""

from collections import defaultdict

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter
from PIL import Image

from evaluation.readers.video.clip import Clip, Frame
from evaluation.readers.video.colour import is_rgb, matrix_number

_SMOOTH = Interpolation.BILINEAR
_TURNS = {
    Image.Transpose.TRANSPOSE: lambda planes: planes.swapaxes(1, 2),
    Image.Transpose.FLIP_LEFT_RIGHT: lambda planes: planes[:, :, ::-1],
    Image.Transpose.FLIP_TOP_BOTTOM: lambda planes: planes[:, ::-1],
}


class Thumbnails:
    """Of the frames of one clip. The scalers are kept, since setting one up takes longer than using it."""

    def __init__(self, clip: Clip, size: tuple[int, int]) -> None:
        self._clip, self._size = clip, clip.turned(size)
        self._scalers: dict[object, VideoReformatter] = defaultdict(VideoReformatter)
        self._last: tuple[Frame, av.VideoFrame] | None = None

    def planes(self, frame: Frame, matrix: str | None) -> np.ndarray:
        """Red, green, blue and, if the clip has it, alpha, by which the colours are then multiplied."""
        if self._clip.has_alpha:
            image = Image.fromarray(self._convert(frame.stored, None, "rgba", matrix).to_ndarray()).convert("RGBa")
            planes = np.stack([self._shrunk_plane(band) for band in image.split()])
        else:
            green, blue, red = map(_levels, self._convert(self._shrunk(frame), None, "gbrp", matrix).planes)
            planes = np.stack([red, green, blue])
        for turn in self._clip.turns:
            planes = _TURNS[turn](planes)
        return planes

    def _shrunk(self, frame: Frame) -> av.VideoFrame:
        """In its own colours still, so that it is scaled once however many matrices are tried."""
        if self._last is None or self._last[0] is not frame:
            self._last = frame, self._convert(frame.stored, self._size, "gbrp" if is_rgb(frame.stored) else "yuv444p")
        return self._last[1]

    def _shrunk_plane(self, band: Image.Image) -> np.ndarray:
        return np.asarray(band.resize(self._size, Image.Resampling.BILINEAR))

    def _convert(
        self, frame: av.VideoFrame, size: tuple[int, int] | None, format: str, matrix: str | None = None
    ) -> av.VideoFrame:
        width, height = size or (None, None)
        scaler = self._scalers[size, format, matrix]
        return scaler.reformat(frame, width, height, format, matrix_number(matrix), interpolation=_SMOOTH, threads=1)


def _levels(plane: av.video.plane.VideoPlane) -> np.ndarray:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
