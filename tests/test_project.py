"""The files that describe Amber stay true to its code."""

import base64
import gzip
import hashlib
import inspect

import pytest
import tiktoken
from tiktoken_ext import openai_public

from modules.core.db.queries import ROOT
from modules.core.text import tokens
from tools import generate


@pytest.mark.parametrize(("name", "content"), generate.files().items(), ids=generate.files())
def test_generated_files_are_current(name, content):
    assert (ROOT / name).read_text("utf-8") == content, "run: python3 tools/dev.py generate"


def test_the_bundled_vocabulary_is_tiktokens_own():
    digest = hashlib.sha256(gzip.decompress(tokens.VOCABULARY.read_bytes())).hexdigest()
    definition = inspect.getsource(openai_public.cl100k_base)
    assert digest in definition


@pytest.mark.parametrize(
    ("name", "most"),
    [("README.zh-CN.md", 1.04), ("docs/privacy.md", 1.04), ("modules/app.py", 1.15)],
)
def test_a_count_is_tiktokens_own_or_a_little_higher(name, most, monkeypatch):
    with gzip.open(tokens.VOCABULARY) as lines:
        ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, lines)}
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: ranks)
    exact = tiktoken.Encoding(**openai_public.cl100k_base()).encode_ordinary
    paragraphs = (ROOT / name).read_text("utf-8").split("\n\n")

    assert (
        1
        <= sum(map(tokens.count_tokens, paragraphs)) / sum(map(len, map(exact, paragraphs)))
        <= most
    )
    chinese = "下周三下午三点去协和医院复查，别忘了带上2026年的体检报告！😀"
    assert tokens.count_tokens(chinese) == len(exact(chinese))
