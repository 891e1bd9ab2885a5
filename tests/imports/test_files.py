import codecs
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imports.files import File, Walk
from imports.readers import json_stream
from imports.readers.context import Context
from tests.imports.exports import CHAT_FILES, FACTS, MEMORY_FILES, as_bytes, chatgpt, json_lines, read, texts, zipped

OWN = json_lines(
    {"natmem_export": 1},
    {
        "type": "conversation",
        "place": {"project_kind": "personal"},
        "messages": [{"id": "1" * 32, "role": "user", "text": "你好"}],
    },
)
FILES = CHAT_FILES | MEMORY_FILES | {"natmem": OWN}
SAVED = {
    "with a BOM": lambda text: text.encode("utf-8-sig"),
    "as UTF-16": lambda text: text.encode("utf-16"),
    "as big-endian UTF-16": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "as UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "as GBK": lambda text: text.encode("gbk"),
    "with CRLF": lambda text: text.replace("\n", "\r\n"),
    "with blank lines": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "in a Markdown fence": lambda text: f"```text\n{text.strip()}\n```\n",
    "zipped by macOS": lambda text: zipped({"a/x": text, "__MACOSX/a/._x": b"\0\5\26\7", "a/.DS_Store": b"\0\0"}),
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc", max_size=3), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(way):
    for content in FILES.values():
        assert texts(SAVED[way](as_bytes(content).decode())) == texts(content)


def test_western_accents_are_not_taken_for_chinese():
    assert texts("- Zoë's résumé is at the café\n".encode("cp1252")) == ["Zoë's résumé is at the café"]


def test_one_damaged_byte_does_not_turn_a_file_to_nonsense():
    assert texts("- 我对花生过敏\n".encode() + b"- tea \xff\n")[0] == "我对花生过敏"


@pytest.mark.parametrize("encoding", ["big5", "gbk"])
def test_traditional_chinese_is_read_in_either_of_its_encodings(encoding):
    facts = ["我對花生過敏，請記得這件事", "我們下個月要從臺北搬到高雄", "我的妹妹喜歡喝烏龍茶，不喜歡咖啡"]
    assert texts("\n".join(facts).encode(encoding)) == facts


def test_an_encoding_that_shows_only_late_in_the_file_is_found():
    assert texts(as_bytes([chatgpt("a", "x" * 200_000, "我对花生过敏")]).decode().encode("gbk"))[1] == "我对花生过敏"


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_table_may_have_a_title_and_any_separator(separator):
    rows = ["Memories", "exported today", "", "Created At| Memory ", *(f"2023-05-07|{text}" for text in FACTS), "|"]
    assert texts("\n".join(rows).replace("|", separator)) == list(FACTS)


def test_shards_in_nested_zips_are_read_and_other_files_are_passed_over():
    inner = zipped({"conversations-000.json": [chatgpt("a", "one")], "conversations-001.json": [chatgpt("b", "two")]})
    beside = {"chat.html": "<html>", "user.json": {"id": "u"}, "README.txt": "- a bullet\n- and another"}
    beside |= {"file-Ab3dEf6hIj9kLm2nOp5qRs-notes.csv": MEMORY_FILES["CSV"], "photo.png": b"\x89PNG\0\0\0\r\1\2"}
    items = read(zipped({"part.zip": inner} | beside))
    assert [each.messages[0].text for each in items[:2]] == ["one", "two"]
    assert {each.name: each.outcome for each in items[2:]} == dict.fromkeys(beside, "passed_over")


def test_an_entrys_name_writes_nothing(tmp_path):
    scratch = tmp_path / "a" / "b"
    scratch.mkdir(parents=True)
    data = zipped({"../out.zip": zipped({str(tmp_path / "out.json"): CHAT_FILES["Claude"]})})
    assert len(list(Walk(Context(), scratch).read(File("x", lambda: io.BytesIO(data))))) == 1
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: "[]", "no conversations"),
        (lambda: {"weather": "fine"}, "no format"),
        (lambda: "this is not an export", "neither"),
        (lambda: bytes(range(256)), "no chat export"),
        (lambda: {"spec": "chara_card_v2", "spec_version": "2.0"}, "Personas"),
        (lambda: as_bytes(CHAT_FILES["Claude"])[:-40], "ends in the middle"),
        (lambda: '[\n{"mapping": {}},\n{"mapping" {}}\n]', "Line 3"),
        (lambda: "[" * 100_000, "nested"),
        (lambda: zipped({"a": CHAT_FILES["Claude"]})[:-30], "damaged"),
        (lambda: zipped({"a": b" " * 20_000_000}), "500 times"),
        (lambda: zipped({"a": zipped({"b": zipped({"c": zipped({"d": "x"})})})}), "3 deep"),
        (lambda: [chatgpt("a", "x" * 1_000_001)], "1,000,000"),
    ],
)
def test_a_file_that_cannot_be_imported_says_why(make, cause):
    assert cause in read(make())[-1].reason


def test_an_entry_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(json_stream, "LARGEST_ENTRY", 1000)
    assert "limit of 1,000" in read([chatgpt("a", "x" * 5000)])[0].reason


@given(st.lists(JSON, min_size=1, max_size=5), st.integers(1, 9), st.sampled_from([None, 1]))
def test_entries_are_the_same_wherever_the_buffer_ends(values, chunk, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "CHUNK", chunk)
        text = json.dumps({"count": 12345, "results": values}, indent=indent)
        assert json.dumps(list(json_stream.entries(io.StringIO(text)))) == json.dumps(values)


@pytest.mark.parametrize("name", [*FILES, "ZIP"])
@settings(max_examples=40)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), st.binary(max_size=4)), min_size=1, max_size=3))
def test_a_file_with_mutated_bytes_gives_items_or_reasons(name, edits):
    data = as_bytes(FILES.get(name) or zipped({"a": FILES["Claude"], "b": FILES["CSV"]}))
    for where, cut, put in edits:
        at = int(where * len(data))
        data = data[:at] + put + data[at + (len(put) if name == "ZIP" else cut) :]
    assert_storable(read(data))


@pytest.mark.parametrize("name", [name for name, content in FILES.items() if as_bytes(content)[:1] in b"[{"])
@settings(max_examples=30)
@given(data=st.data())
def test_a_file_with_a_mutated_value_gives_items_or_reasons(name, data):
    def mutated(value):
        if not (value and isinstance(value, list | dict)) or data.draw(st.integers(0, 5)) == 5:
            return data.draw(JSON)
        key = data.draw(st.sampled_from(range(len(value)) if isinstance(value, list) else list(value)))
        value[key] = mutated(value[key])
        return value

    content = FILES[name]
    values = [json.loads(line) for line in content.splitlines()] if isinstance(content, str) else content
    assert_storable(read(json.dumps(mutated(json.loads(json.dumps(values))))))


def assert_storable(items):
    for item in items:
        assert "\\u0000" not in item.model_dump_json()
        assert getattr(item, "reason", "") or all(
            each.text.encode() or "place" in item.model_fields_set for each in getattr(item, "messages", [item])
        )
