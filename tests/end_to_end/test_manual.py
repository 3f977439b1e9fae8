"""Runs each page's `python` blocks as one program and its `bash` blocks as one script. `sh` blocks are not run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from signalprint.launcher.valkey import conda_program

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PUBLIC_FILE = re.compile(r"fred_md_|USREC\.|goyal_welch_|fx_spot_|equity_panel|bike_hourly|bank_marketing|\.CSV")


def examples(language):
    blocks = re.compile(rf"^```{language}\n(.*?)^```$", re.MULTILINE | re.DOTALL)
    return [pytest.param(code, id=page.name) for page in PAGES if (code := "".join(blocks.findall(page.read_text())))]


@pytest.fixture
def reader(code, client, tmp_path, monkeypatch, request):
    """A reader's folder and shell."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    if PUBLIC_FILE.search(code):
        for file in request.getfixturevalue("real_data").iterdir():
            (tmp_path / file.name).symlink_to(file)
    curl = shutil.which("curl") or conda_program("curl", "8.23.0")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGNALPRINT_URL", client.url)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{Path(curl).parent}", prepend=os.pathsep)


@pytest.mark.parametrize("code", examples("python"))
def test_the_python_examples_run(code, reader, client):
    exec(code.replace("http://127.0.0.1:8000", client.url), {"__name__": "manual"})


@pytest.mark.parametrize("code", examples("bash"))
def test_the_shell_examples_run(code, reader, client):
    script = code.replace("http://127.0.0.1:8000", client.url)
    shell = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", script], capture_output=True, text=True)
    assert shell.returncode == 0, shell.stdout[-2000:] + shell.stderr[-2000:]
    assert '"about:blank"' not in shell.stdout, "the service answered with a problem"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
