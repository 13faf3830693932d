"""Embeddings: their filling, their model, and recall when they fail."""

import asyncio
import itertools
import sys
import threading
import types
from array import array

import pytest

from modules.core.db import connection
from modules.core.ports import Provider
from modules.recall import vectors
from tools.fake_chat import ADMIN, toy_vector

SYNONYMS = {"automobile": "sedan", "汽车": "sedan", "轿子": "sedan"}


def meaning(text, dimensions=64, salt=""):
    """A model that knows a few synonyms. Another salt makes it another model."""
    sense = next((sense for word, sense in SYNONYMS.items() if word in text), None)
    return toy_vector(salt.join("sedan" if "sedan" in text else sense or text), dimensions)


def use_model(chat, name, dimensions):
    chat.host.provider_list[1] = Provider("embed", "embedding", name)
    chat.host.embedder = lambda texts: [meaning(text, dimensions, name) for text in texts]


async def fill(chat, rounds=1):
    for _ in range(rounds):
        await chat.app.catch_up()
        await chat.settle(minutes=11)


def current_vectors(chat):
    query = "SELECT count(*) FROM vector_signs JOIN entry USING (key) WHERE space = (SELECT max(id) FROM vector_space)"
    return chat.sql(query)[0][0]


@pytest.fixture
async def chat(chat):
    await chat.restart(recall={"embedding_provider": "embed"}, general={"daily_tokens": 0})
    use_model(chat, "a", 768)
    chat.say("lin", "picked up my sedan from Wexford")
    chat.clock.advance(days=1)
    chat.chatter(40)
    return chat


async def recalled(chat, text):
    return (await chat.ask("bo", text)).recalled


async def test_other_words_for_the_same_thing_are_found(chat):
    await fill(chat)
    assert "Wexford" in await recalled(chat, "which automobile?")


async def test_text_goes_to_no_provider_unless_one_is_chosen(chat):
    await chat.restart(recall={"embedding_provider": ""})
    await fill(chat)
    assert "Wexford" in await recalled(chat, "which sedan?")
    assert not chat.host.embedded


async def test_lines_with_no_topic_cost_no_call(chat):
    for text in ("哈哈哈", "[图片]", "lol"):
        await chat.ask("lin", text)
    await fill(chat)
    assert {"哈哈哈", "[图片]", "lol"}.isdisjoint(itertools.chain(*chat.host.embedded))


async def test_spaces_never_mix_as_models_change(chat):
    for name, dimensions in (("a", 768), ("b", 1024), ("c", 1024), ("c", 100)):
        use_model(chat, name, dimensions)
        assert "Wexford" in await recalled(chat, "which sedan?")
        assert "zzz" not in await recalled(chat, "汽车呢")
        await chat.restart()
        await fill(chat)
        assert chat.sql("SELECT model, dimensions FROM vector_space") == [
            (f"embed/{name}", dimensions)
        ]
        assert len(chat.sql("SELECT DISTINCT space FROM vector_signs JOIN entry USING (key)")) == 1
        assert "Wexford" in await recalled(chat, "which automobile?")


async def test_a_model_swapped_while_running_is_noticed_with_no_new_message(chat):
    await fill(chat)
    use_model(chat, "b", 32)
    await fill(chat)
    assert chat.sql("SELECT DISTINCT length(bytes) FROM vector") == [(32,)]


async def test_a_size_changed_under_one_name_is_noticed_by_a_search(chat):
    await fill(chat)
    use_model(chat, "a", 32)
    assert "Wexford" in await chat.command("bo", "/mem search sedan")
    await fill(chat)
    assert chat.sql("SELECT DISTINCT length(bytes) FROM vector") == [(32,)]


async def test_embedding_resumes_after_a_restart_without_paying_twice(chat):
    def fails_later(texts):
        return OSError("down") if len(chat.host.embedded) > 3 else [*map(meaning, texts)]

    chat.host.embedder = fails_later
    await fill(chat)
    assert current_vectors(chat) == 20

    chat.host.embedder, chat.host.embedded = lambda texts: [*map(meaning, texts)], []
    await chat.restart()
    await fill(chat)
    assert current_vectors(chat) == 41
    assert sum(map(len, chat.host.embedded)) == 21


@pytest.mark.parametrize("every", [2, 7])
async def test_500_items_finish_within_a_batch_limit_despite_429s(chat, every):
    def limited(texts):
        if len(chat.host.embedded) % every == 0:
            return OSError("Error code: 429")
        return OSError("at most 10 inputs") if len(texts) > 10 else [*map(meaning, texts)]

    await chat.restart(recall={"embedding_batch": 64})
    chat.host.embedder = limited
    chat.chatter(459)
    await fill(chat, rounds=400 // every)
    assert current_vectors(chat) == 500


async def test_one_refused_text_holds_up_no_other(chat):
    chat.say("lin", "forbidden marker")
    chat.host.embedder = lambda texts: (
        OSError("content filter") if "forbidden marker" in texts else [*map(meaning, texts)]
    )
    await fill(chat)
    assert current_vectors(chat) == 41
    assert "marker" in await chat.command("bo", "/mem search forbidden")


async def test_a_hanging_provider_leaves_keywords_and_is_not_waited_for_again(chat):
    await chat.restart(recall={"embedding_timeout": 0.05})
    chat.host.embedder = lambda texts: asyncio.Event().wait()
    for _ in range(3):
        assert "Wexford" in await recalled(chat, "which sedan?")
    assert len(chat.host.embedded) == 1

    use_model(chat, "a", 768)
    await fill(chat)
    assert "Wexford" in await recalled(chat, "which automobile?")


@pytest.mark.parametrize("vector", [[0.0] * 8, [float("nan")] * 8, [float("inf")] * 8, []])
async def test_vectors_with_no_direction_break_nothing(chat, vector):
    chat.host.embedder = lambda texts: [vector for _ in texts]
    await fill(chat)
    assert current_vectors(chat) == 0
    assert "Wexford" in await recalled(chat, "which sedan?")


async def test_a_model_that_finds_everything_alike_does_not_open_the_gate(chat):
    chat.host.embedder = lambda texts: [[30.0, *meaning(text)] for text in texts]
    await fill(chat)
    assert not await recalled(chat, "who invented the zeppelin?")
    assert "Wexford" in await recalled(chat, "which automobile?")


async def test_vectors_stored_before_the_mean_was_known_are_still_found(chat):
    await fill(chat)
    chat.chatter(vectors.MEAN_AFTER)
    await fill(chat)
    assert chat.sql("SELECT mean IS NOT NULL FROM vector_space") == [(1,)]
    assert "Wexford" in await recalled(chat, "which automobile?")


async def test_a_text_edited_during_its_call_gets_its_own_vector(chat):
    async def edits(texts):
        if any("Wexford" in text for text in texts):
            chat.sql("UPDATE message SET text = 'planted tulips' WHERE text LIKE '%Wexford'")
            await chat.app.catch_up()
        return [*map(meaning, texts)]

    chat.host.embedder = edits
    await fill(chat)
    assert "tulips" not in await recalled(chat, "which automobile?")
    assert any("planted tulips" in texts for texts in chat.host.embedded)


async def test_an_extension_that_will_not_load_leaves_keywords(chat, monkeypatch, tmp_path):
    elsewhere = types.SimpleNamespace(origin=str(tmp_path / "__init__.py"))
    monkeypatch.setattr(connection, "find_spec", lambda name: elsewhere)
    await chat.restart()
    await fill(chat)
    assert "Wexford" in await recalled(chat, "which sedan?")
    assert not chat.host.embedded
    assert "vec0" in await chat.command(ADMIN, "/mem stat", group="")


@pytest.fixture
def loads(monkeypatch):
    """Stands in for sentence-transformers, and lists how it was loaded."""
    loads = []

    class SentenceTransformer:
        def __init__(self, folder, **options):
            loads.append((folder, options, threading.current_thread() is threading.main_thread()))

        def encode(self, texts, **options):
            return types.SimpleNamespace(
                tolist=lambda: [list(array("f", meaning(t))) for t in texts]
            )

    module = types.SimpleNamespace(SentenceTransformer=SentenceTransformer)
    monkeypatch.setitem(sys.modules, "sentence_transformers", module)
    return loads


async def test_a_local_model_loads_once_offline_and_spends_nothing(chat, loads, tmp_path):
    await chat.restart(recall={"embedding_folder": str(tmp_path)}, general={"daily_tokens": 1})
    await fill(chat)
    assert "Wexford" in await recalled(chat, "which automobile?")
    assert loads == [(str(tmp_path), {"local_files_only": True}, False)]
    assert not chat.host.embedded
    assert not chat.sql("SELECT 1 FROM spending WHERE purpose = 'embedding'")


async def test_a_name_that_is_no_folder_is_never_downloaded(chat, loads):
    await chat.restart(recall={"embedding_folder": "someone/some-model"})
    await fill(chat)
    assert not loads
    assert "no such folder" in await chat.command(ADMIN, "/mem stat", group="")


async def test_without_sentence_transformers_the_status_says_so(chat, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    await chat.restart(recall={"embedding_folder": str(tmp_path)})
    assert "Wexford" in await recalled(chat, "which sedan?")
    assert "needs sentence-transformers" in await chat.command(ADMIN, "/mem stat", group="")
