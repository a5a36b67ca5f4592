"""`data fetch`, with a catalogue of the test's own and a server on loopback."""

import gzip
import hashlib
import io
import lzma
import re
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from data_files import describe, write

ROWS = "".join(f"{i % 97},{i % 89}.5,{i % 3}\n" for i in range(900)).encode()
OTHER = ROWS.replace(b"7", b"8")
SHA256 = f"sha256 = {hashlib.sha256(ROWS).hexdigest()}"

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")


class Mirror(BaseHTTPRequestHandler):
    """Serves `server.files`. A path may begin with a way to misbehave."""

    def do_GET(self):
        manner, _, name = self.path[1:].rpartition("/")
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.requests.append((self.path[1:], start))
        content = self.server.files.get(name)
        if manner == "moved":
            self.answer(302, b"", Location=f"/{name}")
        elif manner in self.server.busy and len(self.server.requests) <= 2:
            self.answer(int(manner), b"later", Retry_After=self.server.busy[manner])
        elif manner == "trickle" and start:
            extent = f"bytes {start}-{len(content) - 1}/{len(content)}"
            self.answer(206, content[start:], True, Content_Range=extent)
        elif content is None or (manner == "dies" and start):
            self.answer(404, b"not here")
        elif manner in ("no-ranges", "hopeless") or not start:
            self.answer(200, content, manner in ("flaky", "dies", "trickle", "hopeless"))
        elif start >= len(content):
            self.answer(416, b"", Content_Range=f"bytes */{len(content)}")
        else:
            extent = f"bytes {start}-{len(content) - 1}/{len(content)}"
            self.answer(206, content[start:], Content_Range=extent)

    def answer(self, status, body, cut=False, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body[:1000] if cut else body)

    def log_message(self, *arguments):
        pass


class Site:
    def __init__(self, server, forestbench, folder):
        self.server, self.forestbench, self.folder = server, forestbench, folder
        self.cached = folder / "cache" / "toy" / "toy.csv"
        self.partial = self.cached.with_name("toy.csv.part")
        self.env = {
            "FORESTBENCH_CATALOGUE": folder / "catalogue.ini",
            "FORESTBENCH_CACHE": folder / "cache",
            "FORESTBENCH_DATA": folder / "data",
            "no_proxy": "*",
        }

    def offer(self, *mirrors, check=SHA256):
        urls = ", ".join(f"http://127.0.0.1:{self.server.server_port}/{path}" for path in mirrors)
        write(
            self.folder / "catalogue.ini",
            "[dataset.toy]\npath = toy.csv\nshape = 900 x 2\ncredit = Its makers\n"
            f"[file.toy/toy.csv]\nurls = {urls}\n{check}\n",
        )

    def run(self, *arguments, status=0):
        return self.forestbench(*arguments, status=status, env=self.env)

    def fetch(self, *options, status=0):
        return self.run("data", "fetch", "toy", *options, status=status)

    def holds_only_the_rows(self):
        return list(self.cached.parent.iterdir()) == [self.cached] and (
            self.cached.read_bytes() == ROWS
        )


@pytest.fixture
def site(forestbench, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.requests, server.busy = {"good": ROWS, "other": OTHER}, [], {}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Site(server, forestbench, tmp_path)
        server.shutdown()


def test_a_run_prints_the_command_and_then_uses_the_cache(site, tmp_path):
    site.offer("moved/good")
    config = "[experiment]\nmethods = opf-mst\ntrain_percent = 50\n[dataset.toy]\n"
    run = ["run", write(tmp_path / "a.ini", config), "--out", tmp_path / "out"]
    assert "forestbench data fetch toy" in site.run(*run, status=2).stderr
    assert site.run("data", "list").stdout.splitlines()[1].split()[:2] == ["toy", "fetch"]
    assert site.server.requests == []

    done = site.fetch()
    assert done.stdout == f"{site.cached}\n"
    assert "Its makers" in done.stderr
    assert site.holds_only_the_rows()
    assert site.run("data", "list").stdout.splitlines()[1].split()[:2] == ["toy", "here"]
    site.run(*run)
    site.fetch()
    assert len(site.server.requests) == 2
    site.fetch("--again")
    assert len(site.server.requests) == 4


@pytest.mark.parametrize(
    "check",
    [
        SHA256,
        f"content_{SHA256}",
        f"md5 = {hashlib.md5(ROWS).hexdigest()}",
        "git_sha1 = " + hashlib.sha1(b"blob %d\0" % len(ROWS) + ROWS).hexdigest(),
    ],
)
def test_absent_and_wrong_mirrors_are_passed_over(site, check):
    site.offer("absent", "other", "good", "never", check=check)
    assert "but the catalogue has" in site.fetch().stderr
    assert [path for path, _ in site.server.requests] == ["absent", "other", "good"]
    assert site.holds_only_the_rows()


def test_a_wrong_file_never_enters_the_cache(site):
    site.offer("other")
    assert "no mirror gave a good copy" in site.fetch(status=1).stderr
    assert list(site.cached.parent.iterdir()) == []


def test_without_a_checksum_the_shape_is_checked(site):
    site.server.files |= {
        "page": b"<html>Log in first</html>",
        "short": ROWS[: ROWS.index(b"\n5,")],
    }
    site.offer("page", "short", check="")
    messages = site.fetch(status=1).stderr
    assert "a web page" in messages
    assert "has 900 of 2" in messages
    assert not site.cached.exists()
    site.offer("page", "good", check="")
    site.fetch()
    assert site.cached.read_bytes() == ROWS


def test_a_broken_transfer_resumes(site):
    site.offer("flaky/good")
    site.fetch()
    assert site.server.requests == [("flaky/good", 0), ("flaky/good", 1000)]
    assert site.holds_only_the_rows()


def test_a_transfer_that_keeps_gaining_is_never_given_up(site):
    site.offer("trickle/good")
    site.fetch()
    assert [start for _, start in site.server.requests] == list(range(0, len(ROWS), 1000))
    assert len(site.server.requests) > 5 and site.holds_only_the_rows()


def test_a_transfer_that_always_breaks_at_one_place_is_given_up(site):
    site.offer("hopeless/good")
    assert "keeps breaking" in site.fetch(status=1).stderr


@pytest.mark.parametrize(
    ("status", "after", "waits"),
    [("429", "1", ["1", "1"]), ("503", "Wed, 21 Oct 2015 07:28:00 GMT", [])],
)
def test_a_busy_server_is_asked_again_when_it_says(site, status, after, waits):
    site.server.busy[status] = after
    site.offer(f"{status}/good")
    assert re.findall(r"waiting (\d+) s", site.fetch().stderr) == waits
    assert len(site.server.requests) == 3 and site.holds_only_the_rows()


def test_a_refusal_does_not_spoil_a_partial_file(site):
    site.server.busy["503"] = "0"
    site.offer("503/good")
    site.partial.parent.mkdir(parents=True)
    site.partial.write_bytes(ROWS[:500])
    site.fetch()
    assert [start for _, start in site.server.requests] == [500] * 3
    assert site.holds_only_the_rows()


def test_a_failure_names_each_address_its_cause_and_the_place_for_a_copy(site):
    site.server.busy["503"] = "Fri, 01 Jan 2100 00:00:00 GMT"
    site.offer("503/good", "absent", "other")
    advice, *causes = site.fetch(status=1).stderr.splitlines()[-4:]
    assert advice.endswith(f"save it as {site.cached}")
    assert re.search(r"http://.*/503/good: .*status 503, and asks for a wait of \d{9}", causes[0])
    assert re.search(r"http://.*/absent: .*status 404", causes[1])
    assert re.search(r"http://.*/other: .*checksum", causes[2])
    write(site.cached, ROWS)
    assert "already here" in site.fetch().stderr


def test_a_later_command_resumes(site):
    site.offer("dies/good")
    assert "will resume" in site.fetch(status=1).stderr
    assert not site.cached.exists()
    site.offer("good")
    site.fetch()
    assert site.server.requests[-1] == ("good", 1000)
    assert site.holds_only_the_rows()


@pytest.mark.parametrize(
    ("mirror", "held"),
    [("no-ranges/good", ROWS[:99]), ("good", OTHER[:999]), ("good", ROWS), ("good", ROWS * 2)],
    ids=["no ranges", "wrong", "complete", "too long"],
)
def test_any_partial_file_ends_in_a_good_one(site, mirror, held):
    site.offer(mirror)
    site.partial.parent.mkdir(parents=True)
    write(site.partial, held)
    site.fetch()
    assert site.holds_only_the_rows()


def test_a_damaged_cache_is_mended(site):
    site.offer("good", check=f"content_{SHA256}")
    site.fetch()
    write(site.cached, OTHER)
    assert "is damaged" in site.fetch().stderr
    assert site.holds_only_the_rows()


def test_a_member_of_an_archive(site):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, content in (("set/other.csv", OTHER), ("set/toy.csv", ROWS)):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    site.server.files["set.tar.gz"] = gzip.compress(archive.getvalue())
    site.offer("set.tar.gz", check="member = set/absent.csv")
    assert "has no set/absent.csv" in site.fetch(status=1).stderr
    site.offer("set.tar.gz", check="member = set/toy.csv")
    site.fetch()
    assert site.holds_only_the_rows()


def test_the_users_copy_is_used_under_any_compression(site, forestbench, tmp_path):
    site.offer("good", check=f"content_{SHA256}")
    (tmp_path / "data").mkdir()
    own = write(tmp_path / "data" / "toy.csv.xz", lzma.compress(ROWS))
    assert site.fetch().stdout == f"{own}\n"
    assert describe(forestbench, "toy", env=site.env)["rows"] == "900"
    write(own, lzma.compress(OTHER))
    assert "is not the catalogue's file" in site.fetch(status=2).stderr
    assert lzma.decompress(own.read_bytes()) == OTHER
    assert site.server.requests == []


def test_every_name_is_checked_first(site):
    site.offer("good")
    assert "the nearest is 'toy'" in site.fetch("tyo", status=2).stderr
    assert site.server.requests == []
