import hashlib
import re
from dataclasses import replace

import pytest
from django.conf import settings
from django.test import Client, override_settings

from accounts import events, members
from inference import catalogue
from inference.choices import Choices
from inference.local.random_qwen import write_random_qwen
from inference.models import Models, ModelSettings
from memories.index import engines
from natmem_site.models import SignIn
from operations.backups import inventory
from tests.inference.calls import until
from tests.inference.conftest import TEMPLATE, TINY
from tests.inference.servers import FileServer, ModelServer
from tests.support.people import PASSWORD

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) AppleWebKit/605.1.15 Version/17.0 Safari/604.1"


pytestmark = pytest.mark.usefixtures("backup_dir")


@pytest.fixture
def models(db, tmp_path, monkeypatch):
    """Real models that have loaded nothing, with only the chat model fixed by a variable."""
    own = Models(replace(settings.MODELS, choices_file=tmp_path / "models.json"))
    monkeypatch.setattr(engines, "_models", own)
    yield own
    own.close()


@pytest.fixture
def switchable(db, tmp_path, monkeypatch):
    """Real models on the smallest Qwen, and a hub that has a tiny one under every Qwen's name."""
    content = write_random_qwen(tmp_path / "tiny.gguf", TINY, TEMPLATE).read_bytes()
    with FileServer() as hub:
        for model in (catalogue.QWEN_4B, catalogue.QWEN_2B, catalogue.QWEN_08B):
            file = catalogue.File(model.gguf.name, len(content), hashlib.sha256(content).hexdigest())
            monkeypatch.setitem(catalogue.CHAT_MODELS, model.name, replace(model, gguf=file, sources=()))
            hub.files[model.url(file, "")] = content
        Choices(catalogue.QWEN_08B.name).write(tmp_path / "models.json")
        own = Models(ModelSettings(tmp_path, hf_endpoint=hub.url, threads=1, choices_file=tmp_path / "models.json"))
        monkeypatch.setattr(engines, "_models", own)
        own.chat(wait=True)
        yield own
        own.close()


def phone_of(person):
    phone = Client(headers={"Host": "localhost", "User-Agent": IPHONE})
    assert phone.post("/sign-in/", {"username": person.name, "password": PASSWORD}).status_code == 302
    return phone


def is_signed_in(client):
    return client.get("/settings/sign-ins/").status_code == 200


def test_a_member_sees_and_ends_a_sign_in(ada):
    phone = phone_of(ada)
    assert "Safari on iPhone" in ada.read("/settings/sign-ins/")
    ada.htmx(f"/settings/sign-ins/{SignIn.objects.get(system='iPhone').id}/end/")
    assert not is_signed_in(phone)


def test_signing_out_all_other_devices_keeps_this_one_and_other_members(ada, ben):
    here, there, bens = phone_of(ada), phone_of(ada), phone_of(ben)
    here.post("/settings/sign-ins/")
    assert [is_signed_in(each) for each in (here, there, bens)] == [True, False, True]


def test_another_members_sign_in_can_be_neither_seen_nor_ended(ada, ben):
    phone = phone_of(ben)
    assert "iPhone" not in ada.read("/settings/sign-ins/")
    assert ada.htmx(f"/settings/sign-ins/{SignIn.objects.get(system='iPhone').id}/end/").status_code == 404
    assert is_signed_in(phone)


def test_a_sign_in_from_before_a_new_password_is_not_listed(ada):
    phone_of(ada)
    members.set_password(ada.member, "another long password", by=None)
    assert "iPhone" not in ada.read("/settings/sign-ins/")


def test_an_admin_backs_up_and_sees_the_last_good_backup(ada):
    assert "There is no backup yet" in ada.read("/admin/backups/")
    ada.htmx("/admin/backups/")
    page = ada.read("/admin/backups/")
    assert "Last good backup" in page and inventory.every()[0].path.name in page


def test_an_admin_overrules_what_natmem_chose(ada, models):
    ada.htmx("/admin/models/", forming="rules", evidence_tokens="600")
    assert (models.plan().forming, models.plan().evidence_tokens) == ("rules", 600)
    page = ada.read("/admin/models/")
    assert "Now: Without the model" in page and "fixed this with NATMEM_CHAT_MODEL" in page


def test_an_admin_switches_the_chat_model(ada, switchable):
    def badges():
        return dict(re.findall(r'<span>(qwen3\.5-\S+)\s+<span class="badge[^"]*">([\w ]*)', ada.read("/admin/models/")))

    assert badges() == {"qwen3.5-4b": "", "qwen3.5-2b": "", "qwen3.5-0.8b": "In use"}
    ada.htmx("/admin/models/", chat_model="qwen3.5-2b")
    until(lambda: switchable.chat().name == "qwen3.5-2b")
    assert badges() == {"qwen3.5-4b": "", "qwen3.5-2b": "In use", "qwen3.5-0.8b": "Downloaded"}
    assert Choices.read(switchable.settings.choices_file).chat_model == "qwen3.5-2b"


def test_a_teams_processes_restart_only_for_another_model(ada, switchable, monkeypatch):
    broadcasts = []
    monkeypatch.setattr(events, "broadcast", broadcasts.append)
    with override_settings(REDIS_URL="redis://unused"):
        ada.htmx("/admin/models/", forming="rules")
        assert broadcasts == []
        ada.htmx("/admin/models/", chat_model="qwen3.5-2b")
    assert broadcasts == ["restart"]


@pytest.mark.parametrize("form", [{"chat_model": "/etc/passwd"}, {"evidence_tokens": "5"}, {"evidence_tokens": "x"}])
def test_a_choice_that_is_not_on_offer_is_refused(ada, models, form):
    assert ada.htmx("/admin/models/", **form).status_code == 422
    assert models.choices() == Choices()


@pytest.mark.parametrize("path", ["/admin/models/", "/admin/backups/"])
def test_only_the_first_workspaces_admins_change_the_installation(ada, ben, cyd, models, path):
    assert ben.htmx(path, forming="rules").status_code == 404
    assert cyd.htmx(path, forming="rules").status_code == 422
    assert str(settings.BACKUP_DIR) not in cyd.read(path)
    assert (models.choices(), inventory.every()) == (Choices(), [])


def test_an_admin_tests_connects_and_disconnects_a_model_server(ada, ben, switchable):
    def submit(action, person=ada, **form):
        return person.htmx("/admin/models/server/", action=action, **form)

    with ModelServer() as server, ModelServer() as other:
        form, host = {"url": server.url.removesuffix("/v1"), "key": "sesame"}, f"127.0.0.1:{server.server_port}"
        assert submit("test", ben, **form).status_code >= 400 and not server.requests
        assert b"scripted answered" in submit("test", **form).content and not switchable.connection
        other.is_up = False
        assert b"not ready" in submit("connect", url=other.url).content and not switchable.connection
        submit("connect", **form)
        assert switchable.chat(wait=True).name == "scripted" and host in ben.read("/")
        assert "sesame" not in ada.read("/admin/models/")
        assert Models(switchable.settings).connection.key == "sesame"
        other.is_up = True
        for each, key in ((server, "Bearer sesame"), (other, None)):
            submit("test", url=each.url)
            assert each.requests[-1].headers["Authorization"] == key
        submit("disconnect")
        assert switchable.chat(wait=True).name == "qwen3.5-0.8b" and host not in ben.read("/")
        assert not switchable.settings.connection_file.exists()
