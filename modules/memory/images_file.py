"""Reading an image file: whether it is worth describing, its perceptual hash, a small copy."""

import base64
import io
import math
import statistics
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps

MOST_BYTES = 10 * 2**20
MOST_PIXELS = 30_000_000
LEAST_SIDE = 16
LEAST_CONTRAST = 16  # of 255, between the lightest and darkest pixel
SENT_PIXELS = 1024 * 1024  # an area, so that a long screenshot stays legible
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP")
# The usual 64 bits cannot tell two screenshots of text apart, so the hash has 256.
SIDE, FREQUENCIES, SAME_WITHIN = 64, 16, 10
_WAVES = [
    [math.cos(math.pi * (x + 0.5) * frequency / SIDE) for x in range(SIDE)]
    for frequency in range(FREQUENCIES)
]


class Unfit(Exception):
    """Its argument is the reason, as a value of image.state."""


@dataclass(frozen=True)
class Picture:
    hash: bytes
    reference: str  # a JPEG, in the form that the host's providers take


def read(path: Path) -> Picture:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Unfit("too_large")
        with Image.open(path, formats=FORMATS) as source:
            if (pixels := source.width * source.height) > MOST_PIXELS:
                raise Unfit("too_large")
            scale = math.sqrt(SENT_PIXELS / pixels)
            source.thumbnail((math.ceil(source.width * scale), math.ceil(source.height * scale)))
            layer = ImageOps.exif_transpose(source).convert("RGBA")
    except FileNotFoundError:
        raise Unfit("unavailable") from None
    except Image.DecompressionBombError:
        raise Unfit("too_large") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise Unfit("broken") from None
    image = Image.alpha_composite(Image.new("RGBA", layer.size, "white"), layer).convert("RGB")
    grey = image.convert("L")
    shades = set(grey.tobytes())
    if min(image.size) < LEAST_SIDE or max(shades) - min(shades) < LEAST_CONTRAST:
        raise Unfit("blank")
    image.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return Picture(_hash(grey), f"base64://{base64.b64encode(jpeg.getvalue()).decode()}")


def look_alike(one: bytes, other: bytes) -> bool:
    return (int.from_bytes(one) ^ int.from_bytes(other)).bit_count() <= SAME_WITHIN


def _hash(grey: Image.Image) -> bytes:
    """A bit for each low frequency of the cosine transform: whether it is above their median."""
    pixels = grey.resize((SIDE, SIDE), Image.Resampling.LANCZOS).tobytes()
    rows = [pixels[at : at + SIDE] for at in range(0, SIDE * SIDE, SIDE)]
    across = [[math.sumprod(wave, row) for row in rows] for wave in _WAVES]
    strengths = [math.sumprod(wave, column) for wave in _WAVES for column in across]
    median = statistics.median(strengths)
    bits = sum((strength > median) << at for at, strength in enumerate(strengths))
    return bits.to_bytes(FREQUENCIES**2 // 8)
