from io import BytesIO

import pytest
from PIL import ExifTags, Image

from recommender.formats.errors import FormatError
from recommender.formats.posters import shrink
from tests.support.picture_host import picture

GREY, RED, BLACK, WHITE = (100, 100, 100), (200, 0, 0), (0, 0, 0), (255, 255, 255)


def shrunk(content):
    return Image.open(BytesIO(shrink(content)))


@pytest.mark.parametrize(
    ("kind", "mode", "colour", "options", "shown"),
    [
        ("JPEG", "L", 100, {}, GREY),
        ("JPEG", "RGB", RED, {"progressive": True}, RED),
        ("JPEG", "CMYK", (55, 255, 255, 0), {}, RED),
        ("PNG", "1", 0, {}, BLACK),
        ("PNG", "L", 100, {"transparency": 100}, WHITE),
        ("PNG", "LA", (0, 155), {}, GREY),
        ("PNG", "I;16", 25700, {}, GREY),
        ("PNG", "I;16", 25700, {"transparency": 25700}, WHITE),
        ("PNG", "I;16", 25700, {"transparency": 25701}, GREY),
        ("PNG", "P", RED, {"transparency": 0}, WHITE),
        ("PNG", "RGB", RED, {"transparency": RED}, WHITE),
        ("PNG", "RGBA", (0, 0, 0, 155), {}, GREY),
        ("GIF", "P", RED, {}, RED),
        ("WEBP", "RGB", RED, {}, RED),
        ("WEBP", "RGBA", (0, 0, 0, 155), {"lossless": True}, GREY),
    ],
)
def test_each_kind_of_picture_keeps_its_colour_on_white(kind, mode, colour, options, shown):
    poster = shrunk(picture(kind=kind, mode=mode, colour=colour, **options))
    assert poster.size == (400, 600)
    assert poster.getpixel((200, 300)) == pytest.approx(shown, abs=4)


def test_a_large_picture_has_no_seams():
    poster = shrunk(picture((4081, 6121), "PNG", "RGBA", GREY, compress_level=1))
    assert poster.size == (400, 600)
    assert poster.convert("L").getextrema() == pytest.approx((100, 100), abs=4)


def test_a_webp_is_decoded_only_within_the_memory_limit():
    assert shrunk(picture((2000, 3000), "WEBP", method=0)).size == (400, 600)
    with pytest.raises(FormatError, match="over 256 MB"):
        shrink(picture((4000, 6000), "WEBP", method=0))


def test_a_photograph_is_turned_upright_and_loses_its_notes():
    notes = Image.Exif()
    notes[ExifTags.Base.Orientation], notes[ExifTags.Base.Artist] = 6, "ada"
    poster = shrunk(picture((300, 200), exif=notes))
    assert (poster.size, dict(poster.getexif())) == ((200, 300), {})


def test_a_picture_that_is_damaged_or_costly_is_refused():
    for content, words in [
        (picture()[:2000], "not a whole"),
        (picture((20, 30), "TIFF"), "not a whole"),
        (picture((1, 1)), "too small"),
        (picture((5001, 5000), "PNG", "1", 0), "pixels"),
        (picture(progressive=True) + b"\xff\xda" * 100, "scans"),
    ]:
        with pytest.raises(FormatError, match=words):
            shrink(content)
