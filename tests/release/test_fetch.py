"""`geophys fetch`, against a stand-in for the hub on loopback and one for gdown's download."""

import hashlib
import io
import json
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import create_autospec
from urllib.parse import unquote, urlsplit

import gdown
import pytest
from gdown.download import GoogleDriveFileToDownload

import geophys
from tests.conftest import run_process

RELEASE = "CInterno/GeoPhys-features"
REVISION = "1" * 40
READ = ["done.npy", "gram.npy", "meta.json"]
READ += [f"t2_{variant}_{part}.npy" for variant in ("l2", "raw") for part in ("dot", "sq")]
STORES = [
    f"{name}_{backbone}_{prep}"
    for name in ("likephys", "intphys2", "v2v", "v2v16")
    for backbone in ("dinov2", "vonenet")
    for prep in ("direct", "hf")
]
CANDIDATES = ["videos/candidates/0001_a/candidate_000.mp4", "videos/metadata.csv"]
LIKEPHYS = [f"flag_videos/subgroup_000/{kind}_00.mp4" for kind in ("invalid", "valid")]
INTPHYS2 = ["Main/Videos/ab.mp4", "Main/metadata.csv"]
REPOSITORIES = {
    RELEASE: [
        *(f"readout/{store}/{name}" for store in STORES for name in [*READ, "t2_spd_sq.npy"]),
        *("all_layers/likephys_dinov2_hf/gram.npy", "README.md", *CANDIDATES),
    ],
    "JianhaoDYDY/LikePhys-Benchmark": [*LIKEPHYS, "assets/teaser.mp4"],
    "facebook/IntPhys2": [*INTPHYS2, "HeldOut/Videos/cd.mp4", "Debug/Main/metadata.csv"],
}


def content(name):
    return name.encode().ljust(1000)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        path, status = unquote(urlsplit(self.path).path), 200
        if path.startswith("/api/datasets/"):
            repository = path.removeprefix("/api/datasets/")
            files = [{"rfilename": name, "size": 1000} for name in REPOSITORIES[repository]]
            card = {"license": "cc-by-nc-4.0"} if "IntPhys" in repository else {}
            info = {"id": repository, "sha": REVISION, "siblings": files, "cardData": card}
            body = json.dumps(info).encode()
        else:
            name = path.partition(f"/resolve/{REVISION}/")[2]
            status, body = (200 if name and name not in self.server.refused else 403), content(name)
            if self.command == "GET" and status == 200:
                self.server.sent.append(name)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    """A server whose `fetch` runs the command against it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.sent, server.refused = [], set()
        server.fetch = lambda *arguments: run_process(
            *(sys.executable, "-m", "geophys", "fetch", *arguments, "--to", "data"),
            HF_ENDPOINT=f"http://127.0.0.1:{server.server_port}",
            HF_HOME=str(tmp_path / "hub"),
            HF_HUB_OFFLINE="0",
            HF_HUB_DISABLE_IMPLICIT_TOKEN="1",
            HF_HUB_DISABLE_TELEMETRY="1",
            no_proxy="127.0.0.1",
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetched(folder="data"):
    files = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return sorted(str(path) for path in files if not {".cache", ".downloads"} & set(path.parts))


def test_size_and_licence_come_first_and_only_the_benchmark_is_taken(hub):
    plan = hub.fetch("videos", "likephys", "intphys2", "--plan")
    assert (plan.status, hub.sent, Path("data").exists()) == (0, [], False)
    assert plan.out.count("2.0 kB in 2 files") == 3
    assert all(text in plan.out for text in ("CC BY 4.0", "cc-by-nc-4.0", "not stated"))
    done = hub.fetch("videos", "likephys", "intphys2")
    assert (done.status, done.out.startswith(plan.out)) == (0, True)
    expected = [f"intphys2/{at}" for at in INTPHYS2] + [f"likephys/{at}" for at in LIKEPHYS]
    assert fetched() == expected + CANDIDATES
    assert Path("data", CANDIDATES[0]).read_bytes() == content(CANDIDATES[0])


def test_only_the_stores_of_a_configuration_are_taken(hub):
    done = hub.fetch("features", "--config", "geophys_physicsiq", "--encoders", "dinov2,cornet")
    assert done.status == 0, done.err
    folders = ("v2v16_dinov2_direct", "v2v_dinov2_direct")
    assert fetched() == [f"readout/{folder}/{name}" for folder in folders for name in READ]
    assert "lacks v2v_cornet_direct, v2v_cornet_hf" in done.err


def test_a_fetch_goes_on_where_it_stopped(hub):
    command = ("features", "--dataset", "likephys", "--encoders", "vonenet")
    hub.refused = {"readout/likephys_vonenet_hf/t2_l2_sq.npy"}
    stopped = hub.fetch(*command)
    assert (stopped.status, "Traceback" in stopped.err) == (2, False)
    assert "cannot download from" in stopped.err
    complete, hub.refused, hub.sent = fetched(), set(), []
    assert len(complete) >= 7
    Path("data", complete[0]).write_bytes(b"cut short")
    assert "to go" in hub.fetch(*command).out
    assert len(fetched()) == 14
    assert sorted(hub.sent) == sorted(set(fetched()) - set(complete[1:]))
    assert all(Path("data", name).read_bytes() == content(name) for name in fetched())


def archive(*entries):
    """From names, or (name, type, what it links to)."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for entry in entries:
            info = tarfile.TarInfo(entry if isinstance(entry, str) else entry[0])
            if isinstance(entry, str):
                info.size = 1000
            else:
                info.type, info.linkname = entry[1:]
            tar.addfile(info, io.BytesIO(content(info.name)))
    return packed.getvalue()


@pytest.fixture
def drive(monkeypatch):
    """The folder's archives by name. One that has been downloaded is taken out."""
    held = {
        "members.tar.gz": archive("./geophys_likephys.npz"),
        "data.tar.gz": archive("data/likephys_pairs.json"),
        "v2v_candidates.tar": b"",
        "selections.tar": archive("a/1.mp4", ("b/1.mp4", tarfile.LNKTYPE, "a/1.mp4")),
    }

    def download_folder(**options):
        assert options["skip_download"]
        return [GoogleDriveFileToDownload(id=name, path=name, local_path=name) for name in held]

    def download(**options):
        assert options["resume"]
        if isinstance(found := held.pop(options["id"]), Exception):
            raise found
        Path(options["output"]).write_bytes(found)

    for stand_in in (download_folder, download):
        real = getattr(gdown, stand_in.__name__)
        monkeypatch.setattr(gdown, stand_in.__name__, create_autospec(real, side_effect=stand_in))
    return held


def test_only_the_wanted_archives_are_taken_and_only_once(cli, drive):
    done = cli("fetch", "members", "--to", "data")
    assert (done.status, "MIT" in done.out, "MB" in done.out) == (0, True, True)
    assert fetched() == ["data/likephys_pairs.json", "members/geophys_likephys.npz"]
    places = geophys.fetch(["members", "selections"], "data")
    assert places == {"members": "data/members", "selections": "data/selections"}
    assert Path("data/selections/b/1.mp4").read_bytes() == content("a/1.mp4")
    assert list(drive) == ["v2v_candidates.tar"]


@pytest.mark.parametrize("fault", ["up", "absolute", "link", "link here", "pipe"])
def test_an_archive_is_unpacked_only_inside_its_target(cli, drive, tmp_path, fault):
    Path("data/selections").mkdir(parents=True)
    Path("elsewhere").mkdir()
    Path("data/selections/mine").symlink_to(tmp_path / "elsewhere")
    entries = {
        "up": ["../../elsewhere/1.mp4"],
        "absolute": [str(tmp_path / "elsewhere/1.mp4")],
        "link": [("b", tarfile.SYMTYPE, "../../elsewhere"), "b/1.mp4"],
        "link here": ["mine/1.mp4"],
        "pipe": [("b", tarfile.FIFOTYPE, "")],
    }
    drive["selections.tar"] = archive("a/1.mp4", *entries[fault])
    done = cli("fetch", "selections", "--to", "data")
    assert (done.status, "selections.tar holds" in done.err) == (2, True)
    assert fetched() == fetched("elsewhere") == []


@pytest.mark.parametrize("fault", ["refused", "a page", "cut short", "a flipped bit"])
def test_a_failed_download_is_named_and_tried_again(cli, drive, fault):
    good = drive["selections.tar"]
    drive["selections.tar"] = {
        "refused": gdown.FileURLRetrievalError("Too many users have viewed this file"),
        "a page": b"<html>Quota exceeded</html>",
        "cut short": good[:-30],
        "a flipped bit": good[:-8] + bytes([good[-8] ^ 1]) + good[-7:],
    }[fault]
    done = cli("fetch", "selections", "--to", "data")
    assert (done.status, fetched()) == (2, [])
    assert ("Too many users" if fault == "refused" else "arrived damaged") in done.err
    drive["selections.tar"] = good
    assert cli("fetch", "selections", "--to", "data").status == 0
    assert len(fetched()) == 2
