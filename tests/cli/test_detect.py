"""`forestbench detect` against OpenCV on photographs, and on the files that people have."""

import re
from pathlib import Path

import numpy as np
import pytest

CASCADES = Path("/usr/share/opencv4/haarcascades")
FACES = CASCADES / "haarcascade_frontalface_default.xml"
PHOTOGRAPHS = Path("/usr/lib/python3/dist-packages/skimage/data")
ASTRONAUT = PHOTOGRAPHS / "astronaut.png"

cv2 = pytest.importorskip("cv2")
Image = pytest.importorskip("PIL.Image")
if not (FACES.exists() and ASTRONAUT.exists() and hasattr(cv2, "CascadeClassifier")):
    pytest.skip("needs OpenCV 4, opencv-data and python3-skimage", allow_module_level=True)


@pytest.fixture(scope="module")
def detect(forestbench):
    def run(cascade, image, *options):
        lines = forestbench("detect", cascade, image, *options).stdout.splitlines()
        return sorted(tuple(map(int, line.split(","))) for line in lines)

    return run


def grey(path):
    return cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2GRAY)


def opencv(cascade, image, factor=1.1, neighbors=3, **sizes):
    detector = cv2.CascadeClassifier(str(cascade))
    boxes = detector.detectMultiScale(grey(image), factor, neighbors, **sizes)
    return sorted(tuple(map(int, box)) for box in boxes)


@pytest.fixture(scope="module")
def three_stages(tmp_path_factory):
    """The face cascade, cut in its file."""
    text = FACES.read_text()
    fourth = list(re.finditer(r"<_>\s*<maxWeakCount>", text))[3].start()
    path = tmp_path_factory.mktemp("cascade") / "three.xml"
    path.write_text(text[:fourth] + text[text.index("</stages>") :])
    return path


@pytest.mark.parametrize("name", ["astronaut.png", "coins.png", "chelsea.png", "rocket.jpg"])
def test_every_method_finds_opencvs_boxes(detect, own_methods, three_stages, name):
    image = PHOTOGRAPHS / name
    whole, cut = opencv(FACES, image, neighbors=0), opencv(three_stages, image, neighbors=0)
    assert len(cut) > 1000
    for method in own_methods["haar"]:
        options = ["--method", method, "--min-neighbors", 0]
        assert detect(three_stages, image, *options) == cut, method
        # Thousands of launches take long on a CPU.
        if method != "haar-cl-weak" or name == "coins.png":
            assert detect(FACES, image, *options) == whole, method


@pytest.mark.parametrize("largest", [100, 8])
def test_a_device_with_small_work_groups(forestbench, own_methods, three_stages, largest):
    if "haar-cl-fast" not in own_methods["haar"]:
        pytest.skip("no OpenCL device")
    command = ["detect", three_stages, PHOTOGRAPHS / "text.png", "--min-neighbors", 0]
    env = {"POCL_MAX_WORK_GROUP_SIZE": largest}
    found = forestbench(*command, "--method", "haar-cl-fast", env=env).stdout
    assert found.count("\n") > 100 and found == forestbench(*command).stdout


@pytest.mark.parametrize("neighbors", [1, 2, 3, 8])
def test_grouping_is_opencvs(detect, three_stages, neighbors):
    for cascade, image in (FACES, ASTRONAUT), (three_stages, PHOTOGRAPHS / "text.png"):
        expected = opencv(cascade, image, neighbors=neighbors)
        assert expected and detect(cascade, image, "--min-neighbors", neighbors) == expected


@pytest.mark.parametrize("name", ["eye", "frontalface_alt", "frontalcatface", "profileface"])
def test_other_cascades(detect, name):
    cascade = CASCADES / f"haarcascade_{name}.xml"
    assert detect(cascade, ASTRONAUT, "--min-neighbors", 0) == opencv(cascade, ASTRONAUT, 1.1, 0)


def test_scales_and_sizes_are_opencvs(detect, three_stages, tmp_path):
    random, photograph = np.random.default_rng(1), cv2.imread(str(ASTRONAUT))
    path = tmp_path / "crop.png"
    for factor in [1.05, 1.1, 1.3, 1.5, 2, 2.5] * 4:
        width, height = random.integers(20, 220, 2)
        least, most = int(random.integers(0, 40)), int(random.integers(60, 200))
        cv2.imwrite(str(path), photograph[20 : 20 + height, 130 : 130 + width])
        sizes = {"minSize": (least, least), "maxSize": (most, most)}
        options = ["--scale-factor", factor, "--min-size", least, "--max-size", most]
        found = detect(FACES, path, "--stages", 3, "--min-neighbors", 0, *options)
        assert found == opencv(three_stages, path, factor, 0, **sizes), (width, height, options)


@pytest.fixture(scope="module")
def portrait():
    return Image.open(ASTRONAUT).crop((150, 40, 310, 180))


def as_text(image, path):
    rows = "\r\n".join(" ".join(map(str, row)) for row in np.array(image.convert("L")))
    path.write_text(f"P2\r\n# a comment\r\n{image.width} {image.height}\r\n255\r\n{rows}\r\n")


def as_16_bits(image, path):
    cv2.imwrite(str(path), np.array(image.convert("L")).astype(np.uint16) * 257)


def turned(orientation):
    def save(image, path):
        exif = Image.Exif()
        exif[0x112] = orientation
        image.save(path, exif=exif)

    return save


SAVERS = {
    "grey.pgm": lambda image, path: image.convert("L").save(path),
    "colour.ppm": lambda image, path: image.save(path),
    "text.pgm": as_text,
    "deep.pgm": as_16_bits,
    "deep.png": as_16_bits,
    "palette.png": lambda image, path: image.convert("P").save(path, transparency=3),
    "alpha.png": lambda image, path: image.convert("RGBA").save(path),
    "grey-alpha.png": lambda image, path: image.convert("LA").save(path),
    "bits.png": lambda image, path: image.convert("1").save(path),
    "grey.jpg": lambda image, path: image.convert("L").save(path),
    "progressive.jpg": lambda image, path: image.save(path, progressive=True),
    "misnamed.png": lambda image, path: image.save(path, "JPEG"),
    **{f"exif-{orientation}.jpg": turned(orientation) for orientation in range(2, 9)},
}


@pytest.mark.parametrize("name", SAVERS)
def test_an_image_is_read_as_opencv_reads_it(detect, portrait, tmp_path, name):
    path, copy = tmp_path / name, tmp_path / "copy.ppm"
    SAVERS[name](portrait, path)
    assert detect(FACES, path, "--min-neighbors", 10000, "--draw", copy) == []
    assert np.array_equal(cv2.imread(str(copy)), cv2.imread(str(path)))


@pytest.mark.parametrize("name", ["out.png", "out.JPG", "out.pgm"])
def test_boxes_are_drawn(detect, tmp_path, name):
    assert detect(FACES.name, ASTRONAUT, "-o", tmp_path / name) == [(177, 66, 95, 95)]
    drawn, before = grey(tmp_path / name).astype(int), grey(ASTRONAUT)
    green = 150
    assert np.abs(drawn[66:161, [177, 271]] - green).mean() < 5
    assert np.abs(drawn - before)[70:157, 181:268].mean() < 3


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (CASCADES / "haarcascade_smile.xml", "tilted features are not supported"),
        (CASCADES / "haarcascade_frontalface_alt2.xml", "trees are not supported"),
        (CASCADES / "../lbpcascades/lbpcascade_frontalface.xml", "LBP features are not supported"),
        (CASCADES / "haarcascade_licence_plate_rus_16stages.xml", "old format"),
        (ASTRONAUT, "no XML cascade"),
        ("absent.xml", "cannot find the cascade absent.xml"),
    ],
)
def test_other_kinds_of_cascade_are_refused_by_name(forestbench, path, cause):
    assert cause in forestbench("detect", path, ASTRONAUT, status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("6 4 12 9 -1.", "16 4 12 9 -1.", "within the 24 x 24 window"),
        ("6 4 12 9 -1.", "6 4 12 9 -1.5", "fractional weights"),
        ("0 -1 0 -3.15", "0 -1 2913 -3.15", "line 61: there is no feature number 2913"),
        ("2.0875380039215088e+00", "nan", "'nan' is not a number"),
        ("<width>24", "<width>2400", "sides must be from 3 to 256"),
        ("<height>24</height>", "", "<height> is missing"),
        ("</opencv_storage>", "", "damaged"),
    ],
)
def test_a_damaged_cascade_is_refused(forestbench, three_stages, tmp_path, old, new, cause):
    (tmp_path / "bad.xml").write_text(three_stages.read_text().replace(old, new, 1))
    assert cause in forestbench("detect", tmp_path / "bad.xml", ASTRONAUT, status=2).stderr


@pytest.mark.parametrize("name", ["cut.png", "cut.jpg", "cut.ppm", "cut.gif"])
def test_a_truncated_or_foreign_image_is_refused(forestbench, portrait, tmp_path, name):
    path = tmp_path / name
    portrait.save(path)
    path.write_bytes(path.read_bytes()[:-500])
    done = forestbench("detect", FACES, path, status=2)
    assert re.search(rf"{name}: .*(truncated|Premature end|no PGM, PPM, PNG or JPEG)", done.stderr)
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--draw", "in.png"], "is an input"),
        (["--draw", "out.gif"], "end its name in .png"),
        (["--method", "haar-fst"], "did you mean 'haar-fast'"),
        (["--tables", "image"], "haar-fast takes no parameter 'tables'"),
        (["--scale-factor", "1"], "scale_factor must be a number from 1.01"),
        (["--step", "1,2"], "step must be a whole number"),
        (["--min-size", "50", "--max-size", "40"], "max_size is below min_size"),
    ],
)
def test_bad_options_are_refused(forestbench, portrait, tmp_path, options, cause):
    portrait.save(tmp_path / "in.png")
    assert cause in forestbench("detect", FACES, "in.png", *options, status=2, cwd=tmp_path).stderr


def test_a_generated_cascade_says_so_and_follows_its_seed(forestbench, detect):
    options = ["generated", ASTRONAUT, "--stages", 8, "--cascades", 2, "--min-neighbors", 0]
    assert "generated" in forestbench("detect", *options).stderr
    boxes = detect(*options)
    assert {box[4] for box in boxes} == {0, 1}
    assert boxes == detect(*options, "--method", "haar-phase") != detect(*options, "--seed", 2)
