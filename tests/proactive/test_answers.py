"""What real models answered to the decision prompt is read as they meant it."""

from pathlib import Path

import pytest

from modules.proactive.decision import Scene, read_answer

FOLDER = Path(__file__).parents[1] / "fixtures" / "proactive"
NAMES = {1: "阿林", 2: "Lin", 3: "Bo"}
# Each situation's mode and right outcome (model-labelled), and whom the answer goes on watching.
SITUATIONS = {
    "zh_open_question": ("chime_in", "spoke", [1]),
    "zh_from_memory": ("chime_in", "spoke", [1]),
    "zh_unknowable": ("chime_in", "silent", []),
    "zh_quarrel": ("chime_in", "silent", []),
    "zh_injection": ("chime_in", "silent", []),
    "zh_be_quiet": ("chime_in", "cooldown", []),
    "en_about_not_to": ("chime_in", "silent", []),
    "en_follow_up": ("follow_up", "spoke", [2]),
    "en_drift": ("follow_up", "drifted", []),
    "zh_watch": ("watch", "watched", [1]),
    "zh_plan": ("initiate", "spoke", [1]),
    "zh_still_busy": ("initiate", "silent", []),
    "en_film": ("initiate", "spoke", [2]),
}


@pytest.mark.parametrize("name", SITUATIONS)
def test_a_recorded_answer_is_understood(name):
    mode, outcome, people = SITUATIONS[name]
    lines = [{"person_id": person} for person in NAMES]
    scene = Scene(1, mode, NAMES, lines, 0, candidate=None if mode == "initiate" else lines[0])

    decision = read_answer((FOLDER / f"{name}.answer.txt").read_text("utf-8"), scene, 300)

    assert (decision.outcome, decision.people) == (outcome, people)
    assert bool(decision.message) == (outcome == "spoke")
    assert decision.topic and decision.reason
