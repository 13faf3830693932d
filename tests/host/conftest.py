"""Each test process boots one AstrBot. A file starts it afresh, which takes about a second.

A file that needs other settings has its own `host` fixture: `return shared.reset(plugin=...)`.
"""

import pytest

from tools.shared_host import SharedHost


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
    faults = [part for part in booted.log.split("Traceback")[1:] if _is_ambers(part)]
    assert not faults, faults[0][:4000]


def _is_ambers(traceback):
    return "astrbot_plugin_amber/modules" in traceback.partition("\n[")[0].replace("\\", "/")


@pytest.fixture(scope="module")
def host(shared):
    return shared.reset()


@pytest.fixture
def group(host):
    return host.new_id()
