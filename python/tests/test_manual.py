"""Runs the Python that the README and the manual show."""

import json
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run_page(page, folder):
    """Runs a page's blocks as one notebook. A block that begins with a file's name is written to that file."""
    shutil.copytree(ROOT / "experiments", folder / "experiments")
    cells = []
    for block in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL):
        if named := re.match(r"# (\w+\.py)\n", block):
            (folder / named[1]).write_text(block)
        else:
            cells.append(block)
    assert cells
    return subprocess.run([sys.executable, "-c", "".join(cells)], cwd=folder, check=True, stdout=subprocess.PIPE).stdout


def test_the_readme(tmp_path):
    assert b"Estimate(" in run_page("README.md", tmp_path)


def test_the_notebook_and_the_service(tmp_path):
    run_page("docs/python.md", tmp_path)
    assert (tmp_path / "reports/penguins/report.html").exists()
    command = [sys.executable, "service.py", "penguins.ksweep", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as service:
        try:
            url = service.stdout.readline().split()[-1]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            rows = re.search(r"-d '(.*?)'", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)[1]
            assert json.load(opener.open(url, rows.encode())) == {"predictions": ["Gentoo"]}
            for bad, message in [(b'[{"island": "Biscoe"}]', "lacks"), (b"{", "Expecting"), (b"7", "")]:
                with pytest.raises(urllib.error.HTTPError, match="400") as refusal:
                    opener.open(url, bad)
                assert message in json.load(refusal.value)["error"]
        finally:
            service.kill()
