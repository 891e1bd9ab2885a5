"""Random actions around a backup. The restored rows are compared with those at the backup, and those at the end."""

from contextlib import contextmanager, suppress
from itertools import count
from random import Random

import pytest
from django.http import Http404

from accounts import members, projects, roles, spaces, tokens
from accounts.errors import Refused
from accounts.models import Member, Project, Token
from accounts.scope import member_scope, scope
from chat import conversations, messages
from chat.models import Conversation, Message
from jobs.models import Lane
from memories import actions, forgetting
from memories.documents import library
from memories.models import Record
from privacy import holds, teams
from privacy.models import Hold, PrivacyRequest
from privacy.requests import erasure, filing, restriction
from privacy.retention import enforcing, periods
from tests.privacy.steps import ago, sql
from tests.support.fixtures import add_person
from tests.support.people import settle

SAYINGS = ["My locker code is {}", "Remember that my bike code is {}", "I am allergic to nuts. Room {} is free.", "{}"]
RIGHTS = """
    SELECT id, 'signs in' FROM accounts_member WHERE is_active
    UNION SELECT id, 'admin' FROM accounts_member WHERE is_active AND is_admin
    UNION SELECT id, 'token' FROM accounts_token
    UNION SELECT member_id, project_id::text FROM accounts_membership
    UNION SELECT member_id, 'reads personal in ' || project_id FROM accounts_membership WHERE reads_personal
"""
ROWS = """
    SELECT id, text, state = 'live' FROM memories_source WHERE kind != 'title' AND text != ''
    UNION SELECT id, text, status != 'restricted' FROM memories_record WHERE kind != 'passage'
    UNION SELECT id, name, true FROM accounts_project
"""
TEMPORARY = """
    SELECT source_id FROM chat_message JOIN chat_conversation c ON c.id = conversation_id WHERE kind = 'temporary'
"""


class State:
    def __init__(self):
        rows = sql(ROWS)
        self.texts, self.in_use = {key: text for key, text, _ in rows}, {key for key, _, is_used in rows if is_used}
        self.rights, self.holds = set(sql(RIGHTS)), set(sql("SELECT id, member_id, project_id FROM privacy_hold"))
        self.sources = {key for (key,) in sql("SELECT id FROM memories_source")}
        self.conversations = set(sql("SELECT id FROM chat_conversation"))
        self.support = sql("SELECT child_id, parent_id FROM memories_edge WHERE kind = 'made_from'")
        self.passwords = dict(sql("SELECT id, password FROM accounts_member WHERE is_active"))


class Household:
    """Ada stays the admin throughout. Each step is taken by, or done to, anyone."""

    def __init__(self, seed, ada):
        self.random, self.admin, self.numbers = Random(seed), ada.member, count(1000)
        # Each document's newest version.
        self.newest = {}
        # What went with a whole project, conversation or document.
        self.swept, self.has_erased = set(), False
        for name in ("Ben", "Dan"):
            add_person(name)

    def take(self, steps, count):
        for step in self.random.choices(steps, k=count):
            with suppress(Refused, Http404):
                step(self, self.pick(Member.objects.exclude(password__startswith="!")))

    def pick(self, rows, member=None, order=("created_at",)):
        with member_scope(member) if member else scope(self.admin.workspace_id):
            if not (found := list(rows.order_by(*order))):
                raise Http404
        return self.random.choice(found)

    @contextmanager
    def sweeping(self):
        before = State()
        yield
        self.swept |= before.texts.keys() - State().texts.keys()

    def text(self):
        return self.random.choice(SAYINGS).format(f"K-{next(self.numbers)}")

    def toss(self):
        return self.random.random() < 0.5

    def project(self, member):
        return self.pick(Project.objects.filter(memberships__member=member))

    def named_project(self):
        return self.pick(Project.objects.filter(kind="named"))

    def talk(self, member):
        return self.pick(Conversation.objects.select_related("space"), member)

    def record(self, member):
        return self.pick(
            Record.objects.select_related("space").exclude(kind="passage"), member, order=("text", "kind", "created_at")
        )

    def other(self, member):
        if member == self.admin:
            raise Http404
        return member

    def create_project(self, member):
        project = projects.create(member, f"Project {next(self.numbers)}")
        projects.join(project, self.pick(Member.objects.filter(is_active=True)), self.admin)

    def start(self, member):
        kind = self.random.choice(["private", "private", "group", "temporary"])
        talk = conversations.start(member, self.project(member), kind)
        said = [messages.Said("user", self.text(), time=ago(self.random.choice([0, 100]))) for _ in range(2)]
        messages.add_finished(member, talk, said)

    def say(self, member):
        messages.post(member, self.talk(member), self.text())

    def write(self, member):
        actions.add(member, spaces.own_space(member, self.project(member)), self.text())

    def share(self, member):
        actions.share(member, self.record(member), self.project(member))

    def correct(self, member):
        actions.correct(member, self.record(member), self.text())

    def upload(self, member):
        name = f"{next(self.numbers)}.txt"
        library.add(member, self.project(member), name, self.text().encode(), shared=self.toss())

    def add_token(self, member):
        tokens.add(member, "phone", project=self.project(member) if self.toss() else None)

    def join(self, member):
        projects.join(self.named_project(), member, self.admin)

    def set_reads_personal(self, member):
        projects.set_reads_personal(member, self.project(member), self.toss())

    def set_admin(self, member):
        roles.set_admin(self.other(member), self.toss(), self.admin)

    def upload_again(self, member):
        old = self.pick(library.listed().filter(source__author=member), member, order=["name"])
        new = library.replace(member, old, old.name, self.text().encode())
        self.newest = {
            key: new.pk if last == old.pk else last for key, last in (self.newest | {old.pk: old.pk}).items()
        }

    def move(self, member):
        conversations.move(member, self.talk(member), self.project(member))

    def forget(self, member):
        target = forgetting.Target(records=[self.record(member).id], with_messages=self.toss())
        with member_scope(member):
            forgetting.forget(target, member)

    def delete_message(self, member):
        messages.delete(member, self.pick(Message.objects.select_related("source"), member, order=["source__text"]))

    def delete_conversation(self, member):
        with self.sweeping():
            conversations.delete(member, self.talk(member))

    def delete_document(self, member):
        with self.sweeping():
            library.delete(member, self.pick(library.listed(), member, order=["name"]))

    def delete_project(self, member):
        with self.sweeping():
            teams.delete(self.admin, self.named_project())

    def leave(self, member):
        projects.leave(self.named_project(), member, self.admin)

    def revoke_token(self, member):
        tokens.revoke(member, self.pick(Token.objects.filter(member=member)).id)

    def set_active(self, member):
        with scope(member.workspace_id):
            if PrivacyRequest.objects.filter(member=member, kind="erasure").exists():
                return
        (roles.deactivate if member.is_active else roles.reactivate)(self.other(member), self.admin)

    def set_password(self, member):
        members.set_password(member, f"password {next(self.numbers)}", member)

    def hold(self, member):
        holds.place(self.admin, member if self.toss() else self.named_project(), "A dispute")

    def release(self, member):
        erasure.release_hold(self.admin, self.pick(Hold.objects.all()).id)
        self.finish_erasures()

    def retain(self, member):
        periods.save(self.admin, None, {self.random.choice(["chat_logs", "facts"]): 30})
        enforcing.enforce(self.admin.workspace_id)

    def restrict(self, member):
        restriction.impose(self.admin, filing.file(self.admin, "restriction", member))

    def lift(self, member):
        restriction.lift(self.admin, self.pick(PrivacyRequest.objects.filter(status="in_force")))

    def erase(self, member):
        erasure.begin(self.admin, filing.file(self.admin, "erasure", self.other(member), keeps_account=self.toss()))
        self.finish_erasures()

    def finish_erasures(self):
        self.has_erased |= bool(sql("SELECT 1 FROM jobs_job WHERE kind = 'privacy.erase'"))
        sql("DELETE FROM jobs_job WHERE kind = 'chat.close_temporary'")
        settle(Lane.UPKEEP)

    ADDING = [
        create_project,
        *[start] * 3,
        say,
        write,
        share,
        correct,
        upload,
        upload,
        add_token,
        join,
        set_reads_personal,
        set_admin,
    ]
    CHANGING = [
        *[upload_again, move, forget, delete_message, delete_conversation, delete_document, leave, join] * 2,
        *[
            delete_project,
            revoke_token,
            set_active,
            set_password,
            hold,
            release,
            release,
            retain,
            restrict,
            lift,
            erase,
        ],
    ]


@pytest.mark.parametrize("seed", [0, 26, 48])
def test_a_restore_loses_nothing_revives_nothing_and_returns_no_right(ada, back_up, seed):
    household = Household(seed, ada)
    household.take(Household.ADDING, 40)
    household.take(Household.CHANGING, 6)
    backup, then = back_up(), State()
    temporary = {key for (key,) in sql(TEMPORARY)}
    household.swept, household.has_erased = set(), False
    household.take(Household.ADDING + Household.CHANGING * 2, 30)
    last = State()
    backup.restore()
    restored = State()

    def fate(key):
        return household.newest.get(key, key)

    def named(keys):
        return sorted((then.texts | restored.texts)[key] for key in keys)

    kept = {key for key in then.texts.keys() - temporary if fate(key) in last.texts}
    # A fact that only later words kept alive has nothing to rest on.
    unsupported = {key for key, _ in then.support} - {key for key, parent in then.support if parent in last.sources}
    needed = kept - unsupported
    usable = {key for key in kept if fate(key) in last.in_use}
    assert named(needed - restored.texts.keys()) == [], "lost"
    assert named(needed & usable & then.in_use - restored.in_use) == [], "put out of use"
    assert named(restored.texts.keys() & then.texts.keys() - kept) == [], "revived"
    assert named(restored.in_use & then.texts.keys() - usable) == [], "back in use"
    assert restored.conversations <= last.conversations
    assert restored.rights == then.rights & last.rights
    assert restored.passwords.items() <= last.passwords.items()
    assert restored.holds == {
        (key, member, project) for key, member, project in last.holds if member or project in kept
    }

    backup.restore(*(each.id for each in backup.deletions()))
    spared = State()
    swept = {key for key in then.texts.keys() - temporary if fate(key) in household.swept}
    assert named(spared.texts.keys() & then.texts.keys() - kept - swept) == [], "revived with what was spared"
    assert named(needed - spared.texts.keys()) == [], "lost to what was spared"
    assert household.has_erased or named(swept & then.sources - spared.texts.keys()) == [], "not spared"
    assert spared.rights <= then.rights
