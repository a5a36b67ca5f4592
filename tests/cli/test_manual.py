"""The commands of the first pages of the manual work as written, and links lead somewhere."""

import os
import re
import shutil
import subprocess

import pytest
from birds import TABLE, text

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)

# These install, download or start the tests. CI's stages and test_reproduce.py run them, apart from
# the containers.
NOT_HERE = re.compile(
    r"(git|cd|pip|python3? -m|meson|micromamba|conda|docker|apptainer|scripts/(test|reproduce))\b"
    r"|.*~/\.local/"
)


@pytest.fixture
def checkout(program, source, tmp_path):
    """A folder that looks like a built checkout, with a shorter quickstart."""
    shutil.copytree(source / "scripts", tmp_path / "scripts")
    with open(tmp_path / "scripts" / "setup.sh", "a") as setup:
        setup.write(
            f"build='{program.parent}'\ninstall_packages() {{ :; }}\nbuild_targets() {{ :; }}\n"
        )
    (tmp_path / "build").symlink_to(program.parent)
    (tmp_path / "bench").symlink_to(source / "bench")
    quickstart = shutil.copytree(source / "configs", tmp_path / "configs") / "quickstart.ini"
    shorter = re.sub(r"(?m)^(train_percent|rounds) = .*", r"\1 = 2", quickstart.read_text())
    quickstart.write_text(shorter)
    return tmp_path


def follow(page, folder):
    """Does what a reader would. A CSV file that a page only reads is the reader's own, and an INI
    block is saved under the name that the next command gives it."""
    blocks = BLOCK.findall(page.read_text())
    code = "\n".join(body for _, body in blocks)
    made = re.findall(r"(?:-o|>) (\S+)", code)
    for name in set(re.findall(r"(?<= )[\w-]+\.csv", code)) - set(made):
        (folder / name).write_text(text(TABLE).replace("bird", "species"))
    env = os.environ | {
        "PATH": f"{folder}/build:{os.environ['PATH']}",
        "XDG_CACHE_HOME": str(folder),
    }
    config, count = None, 0
    for language, body in blocks:
        config = body if language == "ini" else config
        for line in body.replace("\\\n", "").splitlines() if language == "sh" else []:
            if not line.strip() or NOT_HERE.match(line):
                continue
            for name in re.findall(r"(?<= )[\w-]+\.ini", line) if config else []:
                (folder / name).write_text(config)
            done = subprocess.run(
                ["bash", "-c", line],
                cwd=folder,
                env=env,
                capture_output=True,
                text=True,
                check=False,
            )
            if "fashion-mnist" in done.stderr and "data fetch" in done.stderr:
                pytest.skip("the quickstart's data set is not installed")
            assert done.returncode == 0, f"{line}\n{done.stderr}"
            count += 1
    assert count > 0


def test_the_readme_and_getting_started(source, checkout):
    """They share a folder, so that the second quickstart only resumes the first."""
    follow(source / "README.md", checkout)
    follow(source / "docs" / "getting-started.md", checkout)
    assert (checkout / "results/local/quickstart/report.html").exists()


def test_the_tutorial(source, checkout, info):
    if not info["gnuplot"].startswith("yes"):
        pytest.skip("no gnuplot")
    page = source / "docs" / "tutorial.md"
    follow(page, checkout)
    paper = dict(BLOCK.findall(page.read_text()))["latex"]
    parts = "".join((checkout / name).read_text() for name in re.findall(r"\\input{(.*)}", paper))
    labels = re.findall(r"\\ref{(.*?)}", paper)
    assert labels == re.findall(r"\\label{(.*?)}", parts)
    assert (checkout / "mine-results/plots/splits-mine.pdf").stat().st_size > 0


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere(source):
    broken = []
    for page in [*source.glob("*.md"), *source.glob("docs/*.md")]:
        for link in re.findall(r'(?:\]\(|src=")([^)":\s]+)[)"]', BLOCK.sub("", page.read_text())):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken
