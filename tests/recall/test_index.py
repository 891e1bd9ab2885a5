import re
import uuid
import zlib

import numpy as np
import pytest
from django.conf import settings
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from inference.engines import ModelUnavailable
from inference.vectors import unit
from jobs import queue, worker
from jobs.models import Lane
from memories.index import chunking, search, vectors
from memories.index.chunking import CHUNK_SIZE, chunks, clauses, size
from memories.index.embedding import adopt
from memories.index.engines import models
from memories.index.readings import Reading, read
from memories.index.rereading import read_again
from memories.language.search_terms import terms
from memories.models import Backlog, Posting, Record, StoredReading
from memories.recall import reindex_progress
from memories.recall.router.calibration import calibrate
from tests.support.people import settle

TEXTS = st.lists(st.sampled_from(["word", "猫在睡觉", " ", ". ", "，", ", ", "。", "\n", "x" * 300, "长" * 200])).map(
    "".join
)


class Altered:
    """Another embedder: the real one's vectors in more dimensions, all pushed into one narrow cone."""

    max_tokens = 128

    def __init__(self, real, dimensions):
        self.name, self.dimensions, self._real = f"altered-{dimensions}", dimensions, real

    def embed(self, texts, *, queries=False):
        extra = np.full((len(texts), self.dimensions - self._real.dimensions), 0.1, np.float32)
        return unit(np.hstack([self._real.embed(texts, queries=queries), extra]))


class Hashing:
    """Counts words, which is quick."""

    max_tokens = 128

    def __init__(self, name, dimensions):
        self.name, self.dimensions = name, dimensions

    def embed(self, texts, *, queries=False):
        rows = np.full((len(texts), self.dimensions), 0.01, np.float32)
        for row, text in zip(rows, texts, strict=True):
            row[[zlib.crc32(f"{self.name} {term}".encode()) % self.dimensions for term in terms(text)]] = 1
        return unit(rows)


@pytest.fixture
def use(db, monkeypatch, tmp_path):
    monkeypatch.setattr(settings, "CACHE_DIR", tmp_path)

    def use_embedder(embedder):
        monkeypatch.setattr(models(), "embedder", lambda **_: embedder)
        adopt(embedder)

    return use_embedder


@given(TEXTS)
def test_chunks_lose_nothing_and_are_bounded(text):
    pieces = [text[start:end] for start, end in chunks(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(size(piece) <= CHUNK_SIZE for piece in pieces)


@given(TEXTS)
def test_clauses_lose_nothing(text):
    assert "".join("".join(text[start:end] for start, end in clauses(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("asked", "said"), [("北京", "我喜欢北京烤鸭"), ("buy", "We bought it"), ("猫", "小猫咪"), ("ＡＢＣ", "abc")]
)
def test_a_word_is_found_in_its_other_forms(asked, said):
    assert set(terms(asked)) & set(terms(said))


@pytest.mark.parametrize(
    ("asked", "said"), [("父亲", "我爸退休了"), ("sibling", "My sister is a vet"), ("宠物", "家里的猫又胖了")]
)
def test_one_of_the_household_is_found_by_another_word_for_them(asked, said):
    assert terms(asked)[0] in read("", said).terms


def test_a_sister_is_not_found_as_a_brother():
    assert not set(terms("brother")) & read("", "My sister is a vet").terms.keys()


@given(TEXTS)
def test_a_reading_is_stored_whole(text):
    assert Reading.unpacked(read("a label", text).packed()) == read("a label", text)


def test_terms_too_common_to_read_still_choose_among_a_rare_terms_records(ada, monkeypatch):
    monkeypatch.setattr(search, "FEWEST_POSTINGS", 10)
    ada.converse(*["green tea"] * 12, *["oolong"] * 9, "oolong is a green tea")
    weights = dict.fromkeys(terms("green oolong tea"), 1.0)
    with ada.scope():
        [best] = search.by_keyword(weights, search.holders(weights), 1)
        assert Record.objects.get(id=best).text == "oolong is a green tea"


def test_a_common_terms_records_are_counted_without_reading_them_all(ada):
    ids = [uuid.UUID(bytes=np.random.default_rng(seed).bytes(16)) for seed in range(1500)]
    with ada.scope():
        Record.objects.bulk_create(Record(id=each, space=ada.space, kind="fact", text="tea") for each in ids)
        Posting.objects.bulk_create(Posting(space=ada.space, record_id=each, term="tea", strength=1) for each in ids)
        assert search.holders(["tea"])["tea"] == pytest.approx(1500, rel=0.2)


def test_a_large_space_joins_the_graph_and_a_small_one_beside_it_does_not(ada, ben, use, monkeypatch):
    use(embedder := Hashing("graph", 64))
    monkeypatch.setattr(vectors, "MOST_EXACT", 50)
    ada.converse(*(f"parcel p{number} shelf s{number}" for number in range(150)))
    ben.converse("parcel p7 shelf s7")
    settle()
    table = vectors.table_of(embedder)
    for person, in_graph in [(ada, True), (ben, False)]:
        with person.scope(), connection.cursor() as cursor:
            cursor.execute(f"SELECT DISTINCT in_graph FROM {table.name}")
            assert cursor.fetchall() == [(in_graph,)]
            [nearest] = search.by_vector(table, embedder.embed(["parcel p7 shelf s7"])[0], 1)
            assert Record.objects.get(id=nearest).text == "parcel p7 shelf s7"


def test_a_new_embedder_fills_its_own_table_while_recall_goes_on(ada, use):
    use(Hashing("first", 384))
    ada.converse("The spare key hangs behind the boiler.", "The cat is called Juniper.")
    settle()
    for embedder in [Hashing("second", 1024), Hashing("third", 1024)]:
        use(embedder)
        assert "boiler" in ada.recalled("Where is my spare key?")
        while not _waiting(ada):
            assert worker.run_next(Lane.INDEXING)
        with ada.scope():
            assert (reindex_progress().done, reindex_progress().total) == (0, 2)
        settle()
        with ada.scope():
            assert reindex_progress() is None
            assert len(search.by_vector(vectors.table_of(embedder), embedder.embed(["key"])[0], 5)) == 2


def _waiting(person):
    with person.scope():
        return Backlog.objects.exists()


def test_without_an_embedder_keywords_still_recall(ada, monkeypatch):
    def away(**_):
        raise ModelUnavailable("The embedder is loading.")

    ada.converse("The spare key hangs behind the boiler.", "The cat is called Juniper.")
    monkeypatch.setattr(models(), "embedder", away)
    found = ada.recall("Where is the spare key?")
    assert found["verdict"] == "unsure"
    assert "boiler" in found["items"][0]["text"]


def test_calibration_puts_a_narrow_embedder_on_the_same_scale(real_models):
    narrow = Altered(real_models.embedder(wait=True), 1024)
    asked, said = narrow.embed(["What is my job?"]), narrow.embed(["I teach maths for a living.", "The soup is cold."])
    assert (said @ asked[0]).min() > 0.8
    calibration = calibrate(narrow)
    answer, other = calibration.statements(said) @ calibration.questions(asked)[0]
    assert answer > 0.5 > 0.2 > other


def test_a_text_that_an_older_release_cut_elsewhere_is_recalled_and_then_embedded_again(ada, monkeypatch):
    text = "今天带奶奶去医院复查 医生说血压有点高 下周还要再去一次。记得带上她的医保卡 还有上次的化验单 早上不能吃东西"
    with monkeypatch.context() as older:
        older.setattr(chunking, "_PAUSE", re.compile("，"))
        ada.converse(text)
        settle()
        as_stored = read("", text).packed()

    def parts():
        with ada.scope():
            ids = Record.objects.values_list("id", flat=True)
            return [len(each) for each in vectors.load(vectors.table_of(models().embedder()), list(ids)).values()]

    assert parts() == [3]
    with ada.scope():
        StoredReading.objects.update(packed=read("", text).packed())
    assert "化验单" in ada.recalled("我奶奶复查要带什么")
    with ada.scope():
        StoredReading.objects.update(packed=as_stored, is_stale=True)
        queue.enqueue(read_again, ada.space, ada.space.id, ada.id)
    settle()
    assert parts() == [len(clauses(text)) + 1] != [3]
