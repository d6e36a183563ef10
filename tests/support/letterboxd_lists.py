"""Lists as Letterboxd exports them."""

import csv
import io
import zipfile


def list_file(name, films, *, address="", description=""):
    """Each film is (title, year), and perhaps its note."""
    rows = [
        ["Letterboxd list export v7"],
        ["Date", "Name", "Tags", "URL", "Description"],
        ["2020-03-14", name, "", address, description],
        [],
        ["Position", "Name", "Year", "URL", "Description"],
    ]
    for position, (title, year, *note) in enumerate(films, 1):
        slug = "".join(filter(str.isalnum, title))
        rows.append([position, title, year, f"https://boxd.it/{slug}{year}", "".join(note)])
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def zip_of(files, added_to=b""):
    data = io.BytesIO(added_to)
    with zipfile.ZipFile(data, "a") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def files_in(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}
