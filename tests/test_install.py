"""Kairo runs from a wheel and from a Git address, with only its declared dependencies."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.service
ROOT = Path(__file__).parents[1]


def run(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_wheel_and_a_git_install_each_run_the_demo(tmp_path):
    run(sys.executable, "-m", "venv", "fresh")
    run("fresh/bin/pip", "wheel", "--no-deps", "--wheel-dir", "wheels", ROOT)

    for source in (next(tmp_path.glob("wheels/*.whl")), f"git+{ROOT.as_uri()}"):
        run("fresh/bin/pip", "install", source)
        assert "Strong match" in run("fresh/bin/kairo", "demo")
        assert "Database" in run("fresh/bin/kairo", "doctor")
        run("fresh/bin/pip", "uninstall", "--yes", "kairo-bot")
