import io

import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont

from accounts.errors import Refused
from jobs.models import Lane
from memories.documents import formats
from memories.documents.sections import Section
from memories.models import Scan
from tests.documents.files import joined, pdf, photo, picture, reading, saved, scanned_pdf
from tests.imports.exports import upload
from tests.support.people import settle


def test_a_scan_behind_a_typed_cover_is_read_by_a_job(ada):
    sideways = saved(
        lambda file: picture("The gate code is 5182.", "Shut it behind you.").rotate(90, expand=True).save(file, "PDF")
    )
    stamp = "Signed by the agent on Monday"
    data = joined(
        pdf("Papers for the flat"), sideways, scanned_pdf(), scanned_pdf("Bins go out on Friday."), stamp=stamp
    )
    document = upload(ada, "/documents", data, "flat.pdf").json()
    assert (document["pages_to_read"], document["pages_without_text"]) == (3, [])
    assert "3 of 3 pages left" in ada.read("/memory/documents/")
    assert upload(ada, "/documents", data, "again.pdf").json()["id"] == document["id"]
    settle(Lane.IMPORTING)
    assert {
        (each["citation"], each["text"]) for each in ada.call("GET", f"/documents/{document['id']}/passages")["items"]
    } == {
        ("flat.pdf, p. 1", "Papers for the flat"),
        ("flat.pdf, p. 2", "The gate code is 5182.\nShut it behind you."),
        ("flat.pdf, p. 4", stamp),
        ("flat.pdf, p. 4", "Bins go out on Friday."),
    }
    assert "Page 3 is blank" in ada.read(f"/memory/documents/{document['id']}/")
    with ada.scope():
        assert not Scan.objects.exists()


def test_a_page_that_defeats_the_reader_is_named_and_the_rest_are_read(ada, monkeypatch):
    def recognise(scan, pages):
        if pages[0] == 1:
            raise Refused("Too large")
        yield [Section("Bins go out on Friday.", page=2)]

    monkeypatch.setattr(formats, "recognise", recognise)
    document = upload(ada, "/documents", joined(scanned_pdf(), scanned_pdf()), "a.pdf").json()
    settle(Lane.IMPORTING)
    document = ada.call("GET", f"/documents/{document['id']}")
    assert (document["pages_to_read"], document["pages_without_text"], document["passages"]) == (0, [1], 1)


def test_a_picture_without_text_replaces_nothing(ada, monkeypatch):
    monkeypatch.setattr(formats, "recognise", lambda scan, pages: [[]])
    document = upload(ada, "/documents", "Press R-17.", "a.txt").json()
    assert "old version stays" in upload(ada, f"/documents/{document['id']}/versions", photo(), "a.jpg").text


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_photo_is_kept_upright_and_without_its_place(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSAreaInformation: b"Elm Street"}
    data = photo("Hello", kind=kind, exif=exif)
    kept = reading("a", data).photo
    assert b"Elm Street" in data and b"Elm Street" not in kept
    assert Image.open(io.BytesIO(kept)).size == (160, 500)


def test_each_page_of_a_tiff_is_read():
    assert reading("a", photo(kind="TIFF", save_all=True, append_images=[picture()])).pages == [1, 2]


def test_a_tilted_photo_of_a_table_keeps_its_columns():
    page = picture(size=(620, 260))
    rows = [["Pupil", "Monday", "Friday"], ["Mia", "12", "35"], ["Leo", "", "47"], ["Ada", "58", ""]]
    for at, row in enumerate(rows):
        for column, cell in enumerate(row):
            ImageDraw.Draw(page).text((40 + 200 * column, 30 + 50 * at), cell, "black", ImageFont.load_default(24))
    data = saved(lambda file: page.rotate(2, Image.Resampling.BICUBIC, fillcolor="white").save(file, "JPEG"))
    [[section]] = formats.recognise(data, [1])
    assert section.text == "Pupil | Monday | Friday\nMia | 12 | 35\nLeo | - | 47\nAda | 58 | -"
