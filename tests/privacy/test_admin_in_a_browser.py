from contextlib import contextmanager
from zipfile import ZipFile

import pytest
from django.conf import settings
from playwright.sync_api import expect

from accounts.models import AuditEntry
from inference.choices import Choices
from inference.connection import Connection
from jobs.models import Job
from tests.privacy.steps import CANARY, ago, everyone, files_holding, said, share, sql
from tests.support.authenticator import code_for, set_up
from tests.support.browser import PHONE, faults_of_each, serious_faults
from tests.support.people import PASSWORD, tables_holding
from tests.support.scripted import ScriptedServer
from tests.support.server import Server, eventually

TABS = ["", "members/", "projects/", "memory/", "retention/", "requests/", "audit/", "models/", "backups/"]


@pytest.fixture(scope="module")
def _live_server(postgres):
    """Its model server is one that an admin connected, since a variable would take the form away."""
    with ScriptedServer() as scripted:
        Choices("smollm2-135m").write(settings.MODELS.choices_file)
        Connection(scripted.url, "scripted").write(settings.MODELS.connection_file)
        with Server(NATMEM_CHAT_MODEL="") as server:
            server.scripted = scripted
            yield server
        scripted.shutdown()
    for file in (settings.MODELS.choices_file, settings.MODELS.connection_file):
        file.unlink(missing_ok=True)


@contextmanager
def messages_that_cannot_be_deleted():
    sql("CREATE FUNCTION jam() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''jammed''; END'")
    try:
        sql("CREATE TRIGGER jam BEFORE DELETE ON memories_source FOR EACH ROW EXECUTE FUNCTION jam()")
        yield
    finally:
        sql("DROP FUNCTION jam CASCADE")


class Tour:
    """An admin's browser and a member's. Each step is one thing that an admin does."""

    def __init__(self, page, own, visitor, ada, ben):
        self.page, self.own, self.visitor, self.ada, self.ben = page, own, visitor, ada, ben
        self.dialog = page.locator("#dialog")
        page.on("dialog", lambda question: question.accept())

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def commit(self, name, within=None):
        """For a button after which the page is loaded anew."""
        with self.page.expect_navigation():
            self.press(name, within)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def ben_sees(self, text):
        assert text in self.own.request.get("/settings/privacy/").text()

    def menu_of(self, name):
        self.page.goto("/admin/members/")
        self.page.get_by_label(f"Actions for {name}").click()

    def card(self, name):
        self.page.goto("/admin/projects/")
        return self.page.locator("section", has=self.page.get_by_role("heading", name=name))

    def file(self, kind):
        self.menu_of("Ben")
        self.press("Erase…")
        self.dialog.get_by_label("What they ask for").select_option(kind)
        self.commit("Continue")

    def step_invite(self):
        self.page.goto("/admin/members/")
        self.press("Invite someone")
        self.press("Make a link")
        self.visitor.goto(self.dialog.locator(".secret").inner_text())
        self.visitor.get_by_label("Name").fill("Dee")
        self.visitor.get_by_label("Password").fill(PASSWORD)
        self.press("Create account", self.visitor)
        expect(self.visitor.get_by_label("Message", exact=True)).to_be_visible()

    def step_promote(self):
        self.menu_of("Dee")
        self.commit("Make an admin")

    def step_demote(self):
        self.menu_of("Dee")
        self.commit("Make an ordinary member")

    def step_deactivate(self):
        self.menu_of("Dee")
        self.commit("Deactivate")
        self.sees("Deactivated")

    def step_reactivate(self):
        self.menu_of("Dee")
        self.commit("Reactivate")

    def step_make_a_reset_link(self):
        self.menu_of("Ben")
        self.press("Reset the password")
        self.sees("A new password for Ben")
        self.ben_sees("Ada made a link to reset your password")

    def step_revoke_the_link(self):
        self.page.goto("/admin/members/")
        self.commit("Revoke")

    def step_require_a_second_factor(self):
        self.page.goto("/settings/second-factor/")
        self.page.get_by_label("The code that the app shows").fill(code_for(self.page.locator(".secret").inner_text()))
        self.page.get_by_label("Current password").fill(PASSWORD)
        self.press("Turn it on")
        assert len(self.page.locator(".codes").inner_text().split()) == 10
        self.page.goto("/admin/members/")
        self.page.get_by_label("Who must have a second factor").select_option(label="Admins")
        self.commit("Save")
        self.sees("Saved.")

    def step_remove_a_second_factor(self):
        set_up(self.ben)
        self.menu_of("Ben")
        self.commit("Remove the second factor")
        self.ben_sees("Ada removed your second factor")

    def step_create_a_project(self):
        self.page.goto("/admin/projects/")
        self.page.get_by_label("Name of a new project").fill("Trip")
        self.commit("Create")

    def step_rename_it(self):
        self.press("Rename", self.card("Trip"))
        self.dialog.get_by_label("Name").fill("Holiday")
        self.commit("Rename", self.dialog)

    def step_add_a_member(self):
        card = self.card("Holiday")
        card.get_by_label("Member").select_option(label="Ben")
        self.commit("Add member", card)

    def step_join_it(self):
        self.press("Add member", self.card("Holiday"))
        self.dialog.get_by_label("Your reason").fill("To book the ferry")
        self.commit("Join")
        self.ben_sees("To book the ferry")

    def step_remove_a_member(self):
        self.commit("Remove Ben", self.card("Holiday"))
        self.ben_sees("Ada removed you from the project")

    def step_delete_it(self):
        self.press("Delete", self.card("Holiday"))
        self.dialog.get_by_label("Type the project's name").fill("Holiday")
        self.commit("Delete", self.dialog)

    def step_open_a_memory_for_a_correction_request(self):
        self.own.get_by_label("Correct something about me").check()
        self.own.get_by_label("Note").fill("I have moved to York")
        self.press("Send the request", self.own)
        expect(self.own.get_by_text("Waiting")).to_be_visible()
        self.page.goto("/admin/")
        self.page.get_by_role("link", name="1 privacy request is waiting").click()
        self.page.get_by_role("link", name="Correction · Ben").click()
        self.page.get_by_role("link", name="Go to their memory").click()
        self.page.get_by_label("Your reason").fill("Ben asked for a correction")
        self.commit("Open for 30 minutes")
        self.ben_sees("Ben asked for a correction")

    def step_correct_as_the_time_runs_out(self):
        self.press("Correct", self.page.locator("li", has_text="I live in Leeds"))
        self.dialog.get_by_label("What is true").fill("I live in York")
        sql("UPDATE privacy_opening SET ends_at = now()")
        self.press("Save")
        self.dialog.get_by_label("Your reason").fill("It took me a while")
        self.commit("Open it and go on")
        assert "York" in self.ben.recall("Where do I live?")["items"][0]["text"]
        self.ben_sees("Ada corrected a memory")

    def step_keep_what_awaits_review(self):
        sql("UPDATE memories_record SET review = 'doubtful' WHERE text = 'I keep bees'")
        self.page.reload()
        self.commit("Keep")
        self.ben_sees("Ada decided on a memory")

    def step_forget(self):
        self.press("Forget", self.page.locator("li", has_text="I keep bees"))
        self.commit("Forget", self.dialog)
        self.ben_sees("Ada deleted something for good")

    def step_mark_the_correction_as_done(self):
        self.page.goto("/admin/requests/")
        self.page.get_by_role("link", name="Correction · Ben").click()
        self.press("Mark as done")
        self.dialog.get_by_label("Your answer").fill("It says York now")
        self.commit("Save")
        self.ben_sees("It says York now")

    def step_download_a_copy(self):
        self.file("access")
        with self.page.expect_download():
            self.press("Download the copy")
        self.ben_sees("Ada downloaded a copy of your data")

    def step_decline_a_request(self):
        self.press("Decline")
        self.dialog.get_by_label("Your answer").fill("You have it already")
        self.commit("Save")

    def step_close_the_memory(self):
        self.page.goto(f"/admin/memory/{self.ben.id}/")
        self.commit("Close it now")

    def step_restrict(self):
        self.file("restriction")
        self.commit("Restrict")
        assert "York" not in self.ben.recalled("Where do I live?")

    def step_lift_the_restriction(self):
        self.commit("Lift the restriction")

    def step_hold_the_workspace(self):
        self.page.goto("/admin/retention/")
        self.press("Place a hold")
        self.dialog.get_by_label("Your reason").fill("An inquiry")
        self.commit("Place a hold", self.dialog)

    def step_keep_a_project_for_ever(self):
        self.ada.call("PUT", "/admin/retention", {"project_id": str(everyone(self.ada).id), "days": {"chat_logs": 10}})
        self.page.goto(f"/admin/retention/?of={everyone(self.ada).id}")
        self.page.get_by_label("For ever").first.check()
        self.press("Preview and save")
        self.commit("Save")
        expect(self.page.get_by_label("For ever").first).to_be_checked()

    def step_set_periods(self):
        self.page.goto("/admin/retention/")
        self.page.get_by_label("Chat logs and their summaries").fill("90")
        self.page.get_by_label("The audit log").fill("30")
        self.press("Run now")
        self.sees("The periods above are not saved")
        self.press("Preview and save")
        for row in ("Chat logs and their summaries 0 1", "The audit log 0 3"):
            expect(self.dialog.get_by_role("row", name=row)).to_be_visible()
        self.commit("Save")

    def step_run_retention_under_the_hold(self):
        self.press("Run now")
        self.sees("Nothing was due")
        assert tables_holding("drizzly")

    def step_release_the_hold(self):
        self.commit("Release")

    def step_run_retention_and_prune_the_log(self):
        self.press("Run now")
        self.sees("The audit log: 3")
        assert not tables_holding("drizzly")

    def step_verify_and_export_the_log(self):
        self.page.goto("/admin/audit/")
        self.sees("natmem pruned the oldest entries")
        self.press("Verify")
        expect(self.page.locator("#verified .success")).to_be_visible()
        with self.page.expect_download():
            self.page.get_by_role("link", name="Export as CSV").click()

    def step_retry_failed_tasks(self):
        space = self.ada.space
        place = {"workspace_id": space.workspace_id, "space_id": space.id, "target_id": space.id}
        Job.objects.create(kind="index.embed", lane="indexing", state="failed", **place)
        self.page.goto("/admin/")
        self.commit("Try again", self.page.locator(".page"))

    def step_connect_another_model_server(self):
        self.page.goto("/admin/models/")
        with ScriptedServer() as other:
            self.page.get_by_label("Address").fill(other.url)
            self.page.get_by_label("API key").fill("open sesame")
            self.press("Test")
            self.sees("It works: scripted answered")
            self.commit("Connect")
            self.sees("The server is connected.")
            assert "sesame" not in self.page.content()
            eventually(lambda: f"127.0.0.1:{other.server_port}" in self.own.request.get("/").text())
            self.commit("Disconnect")
            self.sees("The server is disconnected.")
            other.shutdown()

    def step_save_the_models(self):
        self.commit("Save")

    def step_back_up(self):
        self.page.goto("/admin/backups/")
        self.commit("Back up now")
        self.sees("Last good backup")

    def file_for_an_outsider(self, kind):
        self.page.goto("/admin/requests/")
        self.press("File a request")
        self.dialog.get_by_label("What they ask for").select_option(kind)
        self.dialog.get_by_label("Their names").fill("Mrs Okafor")
        self.commit("Continue")

    def step_give_an_outsider_a_copy(self):
        self.file_for_an_outsider("access")
        self.sees("0 mentions")
        self.page.get_by_text("not searched").click()
        self.page.get_by_label("Your reason").fill("A neighbour has asked")
        self.commit("Open for 30 minutes")
        self.ben_sees("A neighbour has asked")
        with self.page.expect_download() as download:
            self.press("Download the copy")
        with ZipFile(download.value.path()) as copy:
            assert any(b"has our spare key" in copy.read(name) for name in copy.namelist())

    def step_erase_an_outsider_and_resume_when_that_breaks_off(self):
        self.file_for_an_outsider("erasure")
        with messages_that_cannot_be_deleted():
            self.commit("Erase for good")
            hurry = "UPDATE jobs_job SET run_at = now() WHERE kind = 'privacy.erase' RETURNING state"
            eventually(lambda: sql(hurry) == [("failed",)])
            self.sees("The erasure stopped before its end")
        self.commit("Try again", self.page.locator(".page"))
        expect(self.page.locator(".receipt")).to_be_visible(timeout=120_000)
        assert not tables_holding("spare key")
        self.ben_sees("Ada deleted something for good")

    def step_erase_with_a_handover(self):
        assert files_holding(CANARY)
        self.file("erasure")
        self.page.get_by_label("The shed key is under the pot").check()
        self.page.get_by_label("Hand over to").select_option(label="Dee")
        self.press("Erase for good")
        self.sees("Dee is not in Garden")
        self.page.get_by_label("Hand over to").select_option(label="Ada")
        self.press("Erase for good")
        receipt = self.page.locator(".receipt")
        expect(receipt).to_contain_text("No table holds anything of theirs", timeout=120_000)
        expect(receipt).to_contain_text("1 shared item was handed over")
        assert not serious_faults(self.page)
        assert not files_holding(CANARY)


def test_every_page_opens_after_each_thing_that_an_admin_does(ada, ben, garden, visit, live, new_tab):
    sql("DELETE FROM accounts_auditentry")
    with ada.scope():
        for _ in range(3):
            AuditEntry.objects.create(workspace=ada.member.workspace, action="scrub", created_at=ago(365))
    for fact in ("I live in Leeds", "I keep bees"):
        ben.remember(fact)
    ben.converse(said("What a drizzly day", 100), said(f"My locker code is {CANARY}", 1))
    ben.converse("Mrs Okafor has our spare key")
    share(ben, ben.remember("The shed key is under the pot"), garden)

    tour = Tour(visit(ada, "/admin/"), visit(ben, "/settings/privacy/"), new_tab(live.url), ada, ben)
    hers, his = visit(ada, "/admin/", **PHONE), visit(ben, "/settings/privacy/", **PHONE)
    for name in (name for name in vars(Tour) if name.startswith("step_")):
        getattr(tour, name)()
        assert faults_of_each(hers, [f"/admin/{tab}" for tab in TABS]) == [], name
        signed_out = [["/settings/privacy/", "redirected"]] * (name == "step_erase_with_a_handover")
        assert faults_of_each(his, ["/settings/privacy/"]) == signed_out, name
