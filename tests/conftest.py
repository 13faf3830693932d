import logging
import os
import tempfile

import pytest

from tools.fake_chat import FakeChat

# Importing AstrBot creates a data folder, by default in the working directory.
_ASTRBOT_ROOT = tempfile.TemporaryDirectory(prefix="astrbot-")
os.environ["ASTRBOT_ROOT"] = _ASTRBOT_ROOT.name


@pytest.fixture
async def chat(tmp_path, caplog):
    async with FakeChat(tmp_path) as chat:
        yield chat
    # Amber survives its own faults, so a test would not otherwise notice one.
    swallowed = [r for r in caplog.get_records("call") if r.name == "amber" and r.exc_info]
    assert not swallowed, logging.Formatter().format(swallowed[0])
