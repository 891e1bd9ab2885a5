from accounts import projects, tokens
from tests.privacy.steps import file_request, hold, open_memory, share
from tests.privacy.test_admin_in_a_browser import TABS
from tests.support.browser import PHONE, faults_of_each
from tests.support.fixtures import add_person


def test_with_the_longest_names_every_page_fits_a_phone_and_has_no_serious_accessibility_fault(db, visit):
    ada, ben = add_person("A" * 100, is_admin=True), add_person("B" * 100)
    garden = projects.create(ben.member, "G" * 100)
    share(ben, ben.remember("The shed key is under the pot"), garden)
    ada.call("PUT", f"/admin/projects/{garden.id}/members/{ada.id}", {"reason": "R" * 100})
    ada.call("PUT", "/admin/retention", {"project_id": str(garden.id), "days": {"facts": 10}})
    ada.call("POST", f"/admin/members/{ben.id}/password-link")
    ada.remember(f"{ben.name} is my brother")
    tokens.add(ben.member, "T" * 100, project=garden)
    hold(ada, garden)
    open_memory(ada, ben)
    hers = [*TABS, f"memory/{ben.id}/", f"memory/{garden.id}/", f"retention/?of={garden.id}"]
    hers = [f"{file_request(ada, 'erasure', ben)}/", *(f"/admin/{tab}" for tab in hers)]
    his = [
        "/settings/privacy/",
        "/settings/tokens/",
        "/settings/second-factor/",
        "/projects/",
        f"/?project={garden.id}",
    ]
    for person, paths in ((ada, hers), (ben, his)):
        assert faults_of_each(visit(person, paths[0], **PHONE), paths, with_axe=True) == []
