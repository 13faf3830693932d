"""A short run of tools/bench/faults."""

import subprocess
import sys

import pytest

from modules.core.db.queries import ROOT
from tools.bench.faults.phases import PHASES
from tools.dev import succeeds

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it forks and mounts")


def faults(*arguments):
    command = [sys.executable, "-m", "tools.bench.faults", *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.count("lost 0, twice 0, unsound 0")


@pytest.mark.slow
def test_kills_lose_nothing_and_repeat_nothing():
    assert faults("--kills", str(2 * len(PHASES)), "--only", *PHASES, "backup") == len(PHASES) + 1


@pytest.mark.slow
def test_a_full_disk_or_a_read_only_folder_costs_no_reply_and_no_message():
    if not succeeds("unshare", "-rm", "true"):
        pytest.skip("this system allows no private mounts")
    assert faults("--only", "full", "read-only", "little-room") == 3
