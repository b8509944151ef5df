"""`geophys fetch` for the benchmark's data, against the stand-in for the hub."""

from tests.physics_iq.miniatures import DATA, SCENES, real_path
from tests.release.test_fetch import REPOSITORIES, Hub, fetched, hub  # noqa: F401

REPOSITORY = "Anates-Labs-Research/Physics-IQ-Verified"
NEEDED = [
    str(real_path(SCENES[0], 1, 8, data="")),
    f"switch-frames/0001_switch-frames_anyFPS_{SCENES[0][5:]}.jpg",
    str(real_path(SCENES[0], 1, 8, data="", mask=True)),
]


def test_the_verified_data_is_fetched_once_access_is_granted(hub, monkeypatch):  # noqa: F811
    def end_headers(handler):
        if hub.refused:
            handler.send_header("X-Error-Code", "GatedRepo")
        super(Hub, handler).end_headers()

    monkeypatch.setattr(Hub, "end_headers", end_headers)
    monkeypatch.setitem(REPOSITORIES, REPOSITORY, [*NEEDED, "full-videos/take-1/30FPS/0001.mp4"])
    hub.refused = set(NEEDED)
    refused = hub.fetch("physics-iq")
    assert (refused.status, fetched()) == (2, [])
    assert f"Ask for access at https://huggingface.co/datasets/{REPOSITORY}" in refused.err
    hub.refused = set()
    assert hub.fetch("physics-iq").status == 0
    assert fetched() == [f"{DATA}/{name}" for name in NEEDED]


def test_for_the_original_data_it_says_how(cli, tmp_path):
    done = cli("fetch", "physics-iq-original", "--to", "my data")
    command = (
        f"rsync --recursive gs://physics-iq-benchmark '{tmp_path}/my data/physics-IQ-benchmark'"
    )
    assert (done.status, command in done.err) == (2, True)
