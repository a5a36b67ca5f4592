"""How the build treats nvcc and the cards that it finds, against stand-ins for both."""

import os
import subprocess

import pytest

CUDA_12 = "50 52 60 61 70 75 80 86 89 90 90a"
CUDA_13 = "75 80 86 89 90 100 103 120 121"


def stand_in(folder, name, body):
    (folder / name).write_text(f"#!/bin/sh\n{body}\n")
    (folder / name).chmod(0o755)


def with_stand_ins(folder, *command):
    env = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("known", "cards", "asked", "targets", "ptx"),
    [
        (CUDA_13, "8.6", "", "86", "86"),
        (CUDA_13, "9.0 9.0", "", "90", ""),
        (CUDA_13, "9.0 7.5", "", "75 90", "75"),
        (CUDA_12, "7.0", "", "70", "75"),
        (CUDA_12, "8.7", "", "86", "86"),
        (CUDA_12, "12.0", "", "", "75"),
        (CUDA_13, "", "", "90", "75"),
        (CUDA_13, "[N/A]", "", "90", "75"),
        (CUDA_13, "8.6", "all", "75 80 90 100 120", "75"),
        (CUDA_12, "8.6", "all", "60 70 75 80 90", "75"),
        (CUDA_12, "8.6", "90a 80", "80 90", "75"),
        (CUDA_13, "8.6", "70", None, None),
    ],
)
def test_targets(source, tmp_path, known, cards, asked, targets, ptx):
    stand_in(tmp_path, "nvcc", f"printf 'sm_%s\\n' {known}")
    stand_in(tmp_path, "nvidia-smi", f"printf '%s\\n' {cards}" if cards else "echo failed; exit 9")
    script = source / "kernels/cuda/toolkit/targets.sh"
    done = with_stand_ins(tmp_path, script, "nvcc", *asked.split())
    if targets is None:
        assert done.returncode == 1 and f"some of {known}, not '70'" in done.stderr
    else:
        assert done.stdout == f"{targets}\n{ptx}\n"


@pytest.mark.parametrize(("cuda", "status"), [("auto", 0), ("enabled", 1)])
def test_an_nvcc_that_cannot_compile_is_passed_over_with_the_reason(source, tmp_path, cuda, status):
    refusal = "unsupported GNU version"
    body = f'[ "$1" = --version ] && echo "release 12.4, V12.4" || {{ echo {refusal}; exit 1; }}'
    stand_in(tmp_path, "nvcc", body)
    options = [f"-Dcuda={cuda}", "-Dauto_features=disabled"]
    if cuda == "auto":  # auto_features would override it
        options = [f"-D{name}=disabled" for name in ("mpi", "tests", "hdf5", "matio", "opencl")]
    done = with_stand_ins(tmp_path, "meson", "setup", tmp_path / "build", source, *options)
    assert done.returncode == status, done.stdout
    assert refusal in done.stdout and "needs a g++" in done.stdout
    assert status or "FB_HAVE_CUDA" not in (tmp_path / "build/build.ninja").read_text()
