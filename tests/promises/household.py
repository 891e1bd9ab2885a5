"""The household that each release backed up. make_release.py tells its story."""

import json
from pathlib import Path

from accounts import members
from tests.support.people import Person

RELEASES = sorted(each.parent for each in Path(__file__).parent.glob("*/household.backup"))


class Household:
    """Ada, Ben and Cyd, once the backup of `release` is this process's database."""

    def __init__(self, release):
        kept = json.loads((release / "household.json").read_text(encoding="utf-8"))
        # When it was backed up, and the ids of some messages and facts, by what they stand for.
        self.time, self.ids = kept["time"], kept["ids"]
        self.people = self.ada, self.ben, self.cyd = [Person(members.named(name)) for name in kept["people"]]
        for person in self.people:
            # The token that the release gave out, and what the release's API answered to it, by path.
            person.token, person.answers = (kept["people"][person.name][key] for key in ("token", "answers"))
