"""Each test process boots one AstrBot. A file starts it afresh, which takes about a second.

A file that needs other settings has its own `host` fixture: `return shared.reset(plugin=...)`.
"""

import os
import re

import pytest

from tools.shared_host import SharedHost

# Some tests run AstrBot's events in this process, where sending one would report usage.
os.environ["ASTRBOT_DISABLE_METRICS"] = "1"


@pytest.fixture(scope="session")
def booted(tmp_path_factory):
    host = SharedHost(tmp_path_factory.mktemp("琥珀 host"))
    host.start()
    yield host
    host.stop(kill=True)
    host.model.close()


@pytest.fixture(scope="module")
def shared(booted):
    """Amber survives its own faults, so a test would not otherwise notice one."""
    yield booted
    for record in re.split(r"\[\d\d:\d\d:\d\d\.\d+\]", booted.log):
        is_ambers = "astrbot_plugin_amber/modules" in record.replace("\\", "/")
        if "Traceback" in record and is_ambers and "ActionFailed" not in record:  # QQ said no
            pytest.fail(f"{record[:300]}\n...\n{record[-3000:]}")


@pytest.fixture(scope="module")
def host(shared):
    return shared.reset()


@pytest.fixture
def group(host):
    return host.new_id()
