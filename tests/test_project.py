"""The files that describe Amber stay true to its code."""

import gzip
import hashlib
import inspect

import pytest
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
    assert tokens.SPLIT_PATTERN in definition
