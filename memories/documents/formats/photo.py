"""Makes a photo fit to keep: upright, no larger than reading needs, and without its place, time and camera."""

import io
from collections.abc import Iterator

from django.utils.translation import gettext as _
from pi_heif import register_heif_opener
from PIL import Image, ImageOps, ImageSequence

from accounts.errors import Refused
from memories.documents.formats.inside import Part, PicturePage

MOST_PIXELS = 110_000_000
MOST_FRAMES = 50
# The shorter side, so that a long screenshot stays legible.
WIDTH = 1600
# JPEG's own limit is a little more.
LONGEST_SIDE = 60_000

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None


def parts(data: bytes) -> Iterator[Part]:
    output = io.BytesIO()
    try:
        image = Image.open(io.BytesIO(data))
        # A scanner or a fax puts several pages in one TIFF.
        frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
        pages = [_plain(frame, number) for number, frame in enumerate(frames, 1)]
        if pages[1:]:
            pages[0].save(output, "PDF", save_all=True, append_images=pages[1:], resolution=200, quality=85)
        else:
            pages[0].save(output, "JPEG", quality=85)
    except Refused:
        raise
    except Exception:  # noqa: BLE001 (a damaged file can raise almost anything in Pillow)
        raise Refused(_("The picture is damaged or incomplete. Save it again.")) from None
    yield output.getvalue()
    yield from (PicturePage(number) for number in range(1, len(pages) + 1))


def _plain(image: Image.Image, number: int) -> Image.Image:
    if number > MOST_FRAMES:
        raise Refused(_("A TIFF can have %(limit)d pages. Save it as a PDF.") % {"limit": MOST_FRAMES})
    # A JPEG is then decoded at a fraction of its size.
    image.draft(None, (WIDTH, WIDTH))
    if image.width * image.height > MOST_PIXELS:
        raise Refused(_("A picture can have %(limit)d million pixels.") % {"limit": MOST_PIXELS // 10**6})
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        image = image.point(lambda level: level / 256)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    scale = min(1, WIDTH / min(image.size), LONGEST_SIDE / max(image.size))
    image = image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)))
    # A new image has none of the old one's data.
    plain = Image.new("RGB", image.size, "white")
    plain.paste(image, mask=image if image.mode == "RGBA" else None)
    return plain
