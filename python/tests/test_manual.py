"""Runs the Python that the README and the manual show."""

import json
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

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


def test_the_example_notebook():
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in cells), "it is kept with its outputs"
    NotebookClient(notebook, resources={"metadata": {"path": ROOT / "examples"}}).execute()
    shown = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum("<svg" in html for html in shown) == 1 and sum("<table" in html for html in shown) >= 4
