import re

from django.conf import settings

ROOT = settings.ASSETS_DIR
VARIABLE = r"\b(?:NATMEM_[A-Z_]*[A-Z]|HF_ENDPOINT)\b"


def test_the_manual_lists_exactly_the_variables_that_the_code_reads():
    folders = [each.parent for each in ROOT.glob("*/__init__.py")] + [ROOT / "scripts", ROOT / "tests/support"]
    code = "".join(path.read_text() for folder in folders for path in folder.rglob("*.py"))
    read = set(re.findall(rf'(?:\(|\[)\s*"({VARIABLE})"\s*[,)\]]', code))
    listed = re.findall(rf"(?m)^\| `({VARIABLE})`", (ROOT / "docs/configuration.md").read_text())
    assert sorted(listed) == sorted(read)


def test_no_page_of_the_manual_names_an_unknown_variable():
    known = set(re.findall(VARIABLE, (ROOT / "docs/configuration.md").read_text()))
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        assert set(re.findall(VARIABLE, page.read_text())) <= known, page.name
