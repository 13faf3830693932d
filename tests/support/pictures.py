"""Images for tests."""

import io
import random

from PIL import Image, ImageDraw


def drawing(seed, size=(320, 240)):
    chance, image = random.Random(seed), Image.new("RGB", (320, 240), "white")
    for _ in range(12):
        x, y = chance.randrange(280), chance.randrange(200)
        box = x, y, x + chance.randrange(20, 120), y + chance.randrange(20, 120)
        ImageDraw.Draw(image).ellipse(box, fill=tuple(chance.randbytes(3)))
    return image.resize(size)


def screenshot(seed):
    """The same layout every time, with other words."""
    chance, image = random.Random(seed), Image.new("RGB", (360, 640), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, 360, 50), fill="navy")
    for y in range(80, 600, 40):
        words = ("".join(chance.choices("abcdefghilmnorstuw", k=5)) for _ in range(6))
        pen.text((20, y), " ".join(words), fill="black", font_size=18)
    return image


def encoded(image, kind="PNG"):
    image.save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()
