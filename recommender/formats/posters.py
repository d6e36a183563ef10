"""Turn a picture from outside into a small poster that holds nothing but its pixels.

A small file can take any amount of memory to decode, and its header does not say how much. So each is decoded
by a process of its own, which the system holds to a limit.
"""

import os
import resource
import subprocess
import sys
from io import BytesIO
from math import ceil

from PIL import ExifTags, Image, ImageOps

from recommender.formats.errors import FormatError

CONTENT_TYPE = "image/webp"
SIZE = (400, 600)
SHORTEST_SIDE = 16
MOST_PIXELS = 25_000_000
MOST_JPEG_SCANS = 100
MOST_MEMORY_MB = 256
MOST_CPU_SECONDS = 10

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
_START_OF_SCAN = b"\xff\xda"
_STRIP_ROWS = 64
_REFUSED = 3  # The exit status when the output is a reason, not a poster.


def shrink(content: bytes) -> bytes:
    decoder = subprocess.run(
        [sys.executable, "-P", "-W", "ignore", "-m", __name__],
        input=content,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # The same code as this process's.
        start_new_session=True,  # Ctrl-C is not the picture's fault.
    )
    if decoder.returncode == _REFUSED:
        raise FormatError(decoder.stdout.decode())
    if decoder.returncode:
        raise FormatError(f"its decoder took too long or failed, with status {decoder.returncode}")
    return decoder.stdout


def _shrink_here(content: bytes) -> bytes:
    try:
        with Image.open(BytesIO(content), formats=_FORMATS) as picture:
            _check(picture, content)
            picture.draft("RGB", SIZE)
            poster = _reduced(picture)
            poster.getexif()[ExifTags.Base.Orientation] = picture.getexif().get(ExifTags.Base.Orientation, 1)
        poster = ImageOps.exif_transpose(poster)
        poster.thumbnail(SIZE)
        saved = BytesIO()
        poster.save(saved, "WEBP", quality=80)
    except FormatError:
        raise
    except Exception as error:  # Pillow raises many kinds, the same for damage as for want of memory.
        raise FormatError(
            f"it is not a whole JPEG, PNG, WebP or GIF picture, or needs over {MOST_MEMORY_MB} MB to decode"
        ) from error
    return saved.getvalue()


def _check(picture: Image.Image, content: bytes) -> None:
    """Refuse, before it is decoded, what is plainly no poster."""
    if picture.width * picture.height > MOST_PIXELS:
        raise FormatError(f"it has more than {MOST_PIXELS:,} pixels")
    if min(picture.size) < SHORTEST_SIDE or max(picture.size) > 10 * min(picture.size):
        raise FormatError("it is too small or too narrow for a poster")
    # Each scan of a progressive JPEG is a pass over the whole picture.
    if picture.info.get("progressive") and content.count(_START_OF_SCAN) > MOST_JPEG_SCANS:
        raise FormatError(f"it has more than {MOST_JPEG_SCANS} scans")


def _reduced(picture: Image.Image) -> Image.Image:
    """On white, and still large enough to resample well. Strip by strip, to make no copy at full size."""
    factor = max(1, max(picture.size) // (2 * max(SIZE)))
    reduced = Image.new("RGB", (ceil(picture.width / factor), ceil(picture.height / factor)), "white")
    for row in range(0, reduced.height, _STRIP_ROWS):
        bottom = min((row + _STRIP_ROWS) * factor, picture.height)
        strip = _as_rgba(picture.crop((0, row * factor, picture.width, bottom))).reduce(factor)
        reduced.paste(strip, (0, row), mask=strip)
    return reduced


def _as_rgba(picture: Image.Image) -> Image.Image:
    if picture.mode != "I;16":
        return picture.convert("RGBA")
    # Pillow would clip 16-bit greys to white, where they need scaling.
    grey = picture.point(lambda level: level / 257).convert("L")
    opacities = bytearray(b"\xff" * 2**16)
    if (clear_level := picture.info.get("transparency")) is not None:
        opacities[clear_level] = 0
    return Image.merge("RGBA", [grey, grey, grey, picture.convert("I").point(opacities, "L")])


def _limit(kind: int, most: int) -> None:
    current, _ = resource.getrlimit(kind)
    if current == resource.RLIM_INFINITY or current > most:
        resource.setrlimit(kind, (most, most))


def _main() -> None:
    _limit(resource.RLIMIT_CPU, MOST_CPU_SECONDS)
    if sys.platform == "linux":  # macOS refuses so low a limit.
        _limit(resource.RLIMIT_AS, MOST_MEMORY_MB * 2**20)
    try:
        sys.stdout.buffer.write(_shrink_here(sys.stdin.buffer.read()))
    except FormatError as error:
        sys.stdout.write(str(error))
        sys.exit(_REFUSED)


if __name__ == "__main__":
    _main()
