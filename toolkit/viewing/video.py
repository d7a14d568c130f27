"""Streaming frames to an MP4 or a GIF, in constant memory."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
from imageio_ffmpeg import get_ffmpeg_exe

from toolkit.files import replacing

SUFFIXES = (".mp4", ".gif")
# H.264 in 4:2:0 is what browsers and phones play. It needs even sides.
_MP4 = [
    *("-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p"),
    *("-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"),
    *("-c:v", "libx264", "-preset", "veryfast", "-crf", "20", "-movflags", "+faststart"),
]
_LOSSLESS = ["-c:v", "libx264rgb", "-preset", "ultrafast", "-qp", "0"]


def write_video(frames: Iterable[np.ndarray], path: Path, fps: float) -> None:
    with replacing(path) as draft:
        if draft.suffix == ".mp4":
            _encode(frames, draft, fps, _MP4)
            return
        # A GIF's palette depends on every frame. Going through a file keeps them out of memory.
        film, palette = draft.with_suffix(".mkv"), draft.with_suffix(".png")
        _encode(frames, film, fps, _LOSSLESS)
        _ffmpeg(["-i", film.name, "-vf", "palettegen", palette.name], draft.parent)
        paint = ["-lavfi", "paletteuse=dither=none:diff_mode=rectangle"]
        _ffmpeg(["-i", film.name, "-i", palette.name, *paint, draft.name], draft.parent)


def _encode(frames: Iterable[np.ndarray], path: Path, fps: float, codec: list[str]) -> None:
    frames = iter(frames)
    first = next(frames)
    height, width, _ = first.shape
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-r", f"{fps:g}"]
    _ffmpeg([*source, "-i", "-", *codec, path.name], path.parent, chain([first], frames))


def _ffmpeg(arguments: list[str], folder: Path, frames: Iterable[np.ndarray] = ()) -> None:
    """Run in `folder` on plain names, since ffmpeg gives `%` and `:` in a path a meaning."""
    command = [get_ffmpeg_exe(), "-loglevel", "error", *arguments]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stderr=pipe, cwd=folder) as process:
        assert process.stdin is not None
        with suppress(BrokenPipeError):  # ffmpeg's own message, below, says why
            for frame in frames:
                process.stdin.write(np.ascontiguousarray(frame, np.uint8).data)
        _, complaint = process.communicate()
    if process.returncode:
        raise OSError(f"ffmpeg failed: {complaint.decode(errors='replace').strip()}")
