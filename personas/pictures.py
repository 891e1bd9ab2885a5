"""Avatars. A picture is drawn again, small, so that nothing else in its file is kept or served."""

import io
from collections.abc import Iterator

from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from accounts.errors import Refused
from jobs import apart

SIDE = 160
MOST_PIXELS = 60_000_000
READING = apart.Cap(megabytes=500, seconds=15)
# An avatar of natmem's own, which the editor sends with each preview, has no more.
DRAWN_IN_PLACE = 120_000


def avatar(data: bytes) -> bytes:
    if len(data) <= DRAWN_IN_PLACE and max((image := opened(data)).size) <= SIDE:
        return drawn(image)
    [written] = apart.results(_drawing, data, cap=READING)
    return bytes.fromhex(written)


def _drawing(data: bytes) -> Iterator[str]:
    yield drawn(opened(data)).hex()


def opened(data: bytes) -> Image.Image:
    """Its pixels are not read yet."""
    try:
        image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP", "GIF"])
        if image.width * image.height > MOST_PIXELS:
            raise Image.DecompressionBombError
    except Image.DecompressionBombError:
        raise Refused(_("The picture has more than 60 million pixels.")) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise _damaged() from None
    return image


def drawn(image: Image.Image) -> bytes:
    try:
        image.draft(None, (4 * SIDE, 4 * SIDE))
        image.load()
    except (OSError, ValueError, SyntaxError, EOFError):
        raise _damaged() from None
    # By picking pixels, which makes no second copy at full size. The last step smooths them.
    if (scale := 8 * SIDE / min(image.size)) < 1:
        image = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.NEAREST)
    # Faces are usually near the top of a portrait.
    square = ImageOps.fit(ImageOps.exif_transpose(image).convert("RGBA"), (SIDE, SIDE), centering=(0.5, 0.2))
    square.info.clear()
    output = io.BytesIO()
    square.save(output, "PNG")
    return output.getvalue()


def _damaged() -> Refused:
    return Refused(_("The picture is damaged, or is not a PNG, JPEG, WebP or GIF."))
