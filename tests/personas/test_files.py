import base64
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from accounts.errors import Refused
from jobs.apart import Cap
from personas import files, parsing, pictures
from personas.models import Persona
from personas.prompt import knowledge
from personas.sheet import Sheet

V1 = {
    "name": "Orla",
    "description": "{{char}} keeps the lighthouse and writes to {{User}}.",
    "personality": "dry, 温和",
    "scenario": "A storm is coming.",
    "first_mes": "Mind the steps, {{user}}.",
    "mes_example": "<START>\n{{user}}: Cold?\n<BOT>: Always.",
}
BOOK = {
    "entries": [
        {"keys": ["lamp", "灯塔"], "content": "{{char}} lights the lamp at dusk.", "enabled": True},
        {"keys": ["boat"], "content": "The boat sank.", "enabled": False},
        {"keys": [], "content": "@@depth 2\nIt is 1902.", "constant": True},
    ]
}
V2 = {"spec": "chara_card_v2", "spec_version": "2.0", "data": V1 | {"character_book": BOOK, "tags": None}}
V3 = V2 | {"spec": "chara_card_v3", "spec_version": "3.0"}


def read(data):
    """In this process, which is quicker."""
    return files.persona_of(*json.loads(json.dumps(next(parsing.parse(data)))))


def png(**chunks):
    info, output = PngImagePlugin.PngInfo(), io.BytesIO()
    for name, card in chunks.items():
        info.add_text(name, card if isinstance(card, str) else base64.b64encode(json.dumps(card).encode()).decode())
    Image.new("RGB", (40, 60), "teal").save(output, "PNG", pnginfo=info)
    return output.getvalue()


@pytest.mark.parametrize("card", [V1, V2, V3], ids=["v1", "v2", "v3"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "png"])
def test_a_card_is_read_with_its_macros_filled_in(card, encoding):
    persona = read(png(Chara=card) if encoding == "png" else json.dumps(card, ensure_ascii=False).encode(encoding))
    assert persona.identity == "Orla keeps the lighthouse and writes to the user.\n\nA storm is coming."
    assert (persona.tone, persona.examples) == ("dry, 温和", "User: Cold?\nOrla: Always.")


def test_a_png_gives_its_newer_card_and_an_avatar_without_the_card():
    persona = files.read(png(chara=V1 | {"name": "Old"}, ccv3=V3))
    avatar = Image.open(io.BytesIO(persona.picture))
    assert (persona.name, avatar.size, avatar.text) == ("Orla", (160, 160), {})


def test_a_card_in_a_code_block_is_read():
    assert read(f"```json\n{json.dumps(V2)}\n```\n".encode()).name == "Orla"


def test_lore_is_told_when_the_talk_touches_on_it():
    persona = read(json.dumps(V2).encode())
    assert "Orla lights the lamp" in knowledge(persona, "那座灯塔呢？")
    assert knowledge(persona, "A clamp for the boat").splitlines()[1:] == ["- It is 1902."]


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (png(), "holds no character card"),
        (png(chara="é"), "not valid base64"),
        (png(chara=V2)[:200], "damaged"),
        (b'{"name": "Orla",\n "description": ', "broken at line 2"),
        (json.dumps(V1 | {"name": " "}).encode(), "has no name"),
        (json.dumps(V1 | {"scenario": ["x"]}).encode(), "“scenario” is not text"),
        (json.dumps(V2 | {"data": 3}).encode(), "“data” is not an object"),
        (json.dumps(V1 | {"character_book": {"entries": [1]}}).encode(), "lorebook"),
        (json.dumps(V1 | {"scenario": "\0"}).encode(), "NUL"),
        (b"name: Orla\nbudget: lots", "“budget”"),
        (b"name: Orla\ntonne: dry", "“tonne”"),
        (b"name: &a Orla\ntone: *a", "alias"),
        (b"[" * 100_000, "nested too deeply"),
        (b"name: " + b"[" * 200, "nested too deeply"),
        (b"", "holds no persona"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_by_its_fault(data, fault):
    with pytest.raises(Refused, match=fault):
        read(data)


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), max_size=40)


@given(identity=TEXT, greeting=TEXT, lore=TEXT, own_memory=st.booleans())
def test_yaml_round_trips(identity, greeting, lore, own_memory):
    entries = [{"keys": ["k"], "text": lore}]
    sheet = Sheet(name="yes", identity=identity, greeting=greeting, lore=entries, own_memory=own_memory)
    assert Sheet.read(read(sheet.to_yaml().encode())) == sheet


@given(
    original=st.sampled_from([json.dumps(V2).encode(), png(chara=V2)]),
    at=st.integers(0, 900),
    junk=st.binary(max_size=6),
)
def test_a_mutated_card_is_read_or_refused(original, at, junk):
    try:
        result = read(original[:at] + junk + original[at + 2 :])
    except Refused as refusal:
        result = refusal
    assert result.name if isinstance(result, Persona) else str(result)


def test_a_small_file_of_many_pixels_is_drawn_under_the_cap(monkeypatch):
    monkeypatch.setattr(pictures, "READING", Cap(megabytes=200, seconds=60))
    output = io.BytesIO()
    Image.new("1", (7700, 7700)).save(output, "PNG")
    assert Image.open(io.BytesIO(pictures.avatar(output.getvalue()))).size == (160, 160)
    monkeypatch.setattr(pictures, "READING", Cap(megabytes=20, seconds=60))
    with pytest.raises(Refused, match="over 20 MB"):
        files.read(output.getvalue())
