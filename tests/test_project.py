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


@pytest.mark.parametrize("name", ["README.zh-CN.md", "docs/privacy.md", "modules/app.py"])
def test_a_count_is_tiktokens_own_where_spaces_come_singly(name, monkeypatch):
    with gzip.open(tokens.VOCABULARY) as lines:
        ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, lines)}
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: ranks)
    exact = tiktoken.Encoding(**openai_public.cl100k_base()).encode_ordinary
    lines = [
        " ".join(line.split()) + "\n" for line in (ROOT / name).read_text("utf-8").splitlines()
    ]

    assert [tokens.count_tokens(line) for line in lines] == [len(exact(line)) for line in lines]
