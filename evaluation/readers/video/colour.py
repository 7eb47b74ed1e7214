"""From the levels that a file stores to RGB. FFmpeg's scaler knows each depth, range and matrix."""

import av
from av.video.reformatter import Colorspace, ColorTrc
from PIL import Image

_UNSTATED = (0, 2, 3)  # of FFmpeg's AVColorSpace, for a frame that is not RGB


def stated_matrix(frame: av.VideoFrame) -> bool:
    """Whether it is known how its levels become RGB."""
    return is_rgb(frame) or frame.colorspace not in _UNSTATED


def matrix_number(matrix: str | None) -> int | None:
    return Colorspace[matrix] if matrix else None


def is_rgb(frame: av.VideoFrame) -> bool:
    return frame.format.is_rgb or frame.format.has_palette


def is_hdr(frame: av.VideoFrame) -> bool:
    return frame.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


def in_rgb(frame: av.VideoFrame, size: tuple[int, int], matrix: str | None, alpha: bool) -> Image.Image:
    if alpha:  # Pillow keeps the colours of transparent pixels out of a scaled picture, and FFmpeg does not
        levels = frame.to_ndarray(format="rgba", src_colorspace=matrix, threads=1)
        return Image.fromarray(levels).resize(size, Image.Resampling.BILINEAR)
    scaled = frame.reformat(*size, "rgb24", src_colorspace=matrix, interpolation="BILINEAR", threads=1)
    return Image.fromarray(scaled.to_ndarray())
