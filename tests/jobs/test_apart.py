import os

import pytest
from django.utils import translation

from accounts.errors import Refused
from jobs.apart import Cap, results
from memories.documents import formats


@pytest.mark.parametrize(
    ("call", "cap", "cause"),
    [
        ((list, range(2 * 10**7)), Cap(150, 60), "over 150 MB"),
        ((sum, range(10**12)), Cap(500, 1), "over 1 seconds"),
        ((os.abort,), Cap(500, 60), "could not be read"),
    ],
)
def test_a_reader_that_runs_away_or_crashes_is_refused(call, cap, cause):
    with pytest.raises(Refused, match=cause):
        list(results(*call, cap=cap))


def test_a_reader_refuses_in_the_members_language():
    with translation.override("zh-hans"), pytest.raises(Refused, match="损坏"):
        formats.read("a.pdf", b"%PDF-1.4")
