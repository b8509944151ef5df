"""Every command reads labelled pairs alike."""

import json
from pathlib import Path

import pytest

from tests.clips import write_clip, write_groups

SMALL = ("--encoders", "vonenet", "--plan")
COMMANDS = {
    "calibrate": SMALL,
    "layers": (*SMALL, "--out", "out"),
    "align": ("--backbone", "vonenet", "--plan", "--out", "out"),
    "pairs": SMALL,
}


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("word", ["valid", "plausible", "possible"])
def test_a_folder_whose_order_would_turn_the_labels_round_is_refused(cli, name, word):
    opposite = ("in" if word == "valid" else "im") + word
    for seed, video in enumerate((word, opposite)):
        write_clip(f"cases/a/{video}.mp4", seed)
    source = ("--labelled", "--videos") if name == "pairs" else ("--pairs",)
    done = cli(name, *source, "cases", *COMMANDS[name])
    assert (done.status, f"{opposite}.mp4 comes first" in done.err) == (2, True), done.err
    assert cli("pairs", "--videos", "cases", *SMALL).status == 0


@pytest.mark.parametrize("name", COMMANDS)
def test_a_lists_paths_start_from_its_folder(cli, name):
    write_groups("cases", dict.fromkeys("ab", 2))
    labels = {"sub": "", "viol": "", "idx": 0}
    pairs = [{"group": c, **labels, "valid": f"{c}/0.mp4", "invalid": f"{c}/1.mp4"} for c in "ab"]
    Path("cases/list.json").write_text(json.dumps(pairs))
    done = cli(name, "--pairs", "cases/list.json", *COMMANDS[name])
    assert (done.status, "Videos to decode: 4" in done.out) == (0, True), done.err
