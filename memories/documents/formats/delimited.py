"""CSV, with commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from django.utils.translation import gettext as _

from accounts.errors import Refused
from memories.documents import tables
from memories.documents.sections import Section, under_headings


def parts(text: str) -> Iterator[Section]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))
    if named := re.match(r'"?sep=(.)"?\n', text):
        delimiter, text = named[1], text[named.end() :]
    else:
        delimiter = max("\t;,|", key=lambda each: _evenness(text, each))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[str]] = []
    line = 1
    for row in reader:
        # A quote that is never closed takes the rows below into its cell.
        if len(rows[:1] and rows[0]) > 1 and any(_holds_rows(cell, delimiter, len(rows[0])) for cell in row):
            raise Refused(_("A quotation mark on line %(line)d is never closed. Remove it.") % {"line": line})
        rows.append([cell.strip() for cell in row])
        line = reader.line_num + 1
    return under_headings(tables.apart(rows))


def _evenness(text: str, delimiter: str) -> int:
    """How many of the first rows it cuts into one number of cells."""
    rows = islice(csv.reader(io.StringIO(text), delimiter=delimiter), 200)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _holds_rows(cell: str, delimiter: str, width: int) -> bool:
    whole_lines = cell.split("\n")[1:-1]
    return bool(whole_lines) and all(
        line.count(delimiter) == width - 1 and f"{delimiter} " not in line for line in whole_lines
    )
