"""Avatars. A picture is drawn again, small, so that nothing else in its file is kept or served."""

import io

from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from accounts.errors import Refused

SIDE = 160
MOST_PIXELS = 60_000_000


def load(data: bytes) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP", "GIF"])
        if image.width * image.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        image.load()
    except Image.DecompressionBombError:
        raise Refused(_("The picture has more than 60 million pixels.")) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise Refused(_("The picture is damaged, or is not a PNG, JPEG, WebP or GIF.")) from None
    return image


def avatar(image: Image.Image) -> bytes:
    # Faces are usually near the top of a portrait.
    square = ImageOps.fit(ImageOps.exif_transpose(image).convert("RGBA"), (SIDE, SIDE), centering=(0.5, 0.2))
    square.info.clear()
    output = io.BytesIO()
    square.save(output, "PNG")
    return output.getvalue()
