"""Times each of ksweep's readers beside pandas, on one generated table saved in every format.

    python benches/reading.py target/release/ksweep [ROWS [FORMAT ...]]

It needs pandas, pyarrow and python-calamine. ksweep is timed as the whole process `ksweep check`; pandas
from the call to its return, without its import. Each figure is the best of three, or of one for a workbook.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.dataset
import pyarrow.parquet  # noqa: F401  (pandas would import these while it is being timed)

EXPERIMENT = 'data = {{ path = "{}", target = "price" }}\nsplit.test = 0\ncv.folds = 0\nsearch.k = 1\n'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
ODS = "application/vnd.oasis.opendocument.spreadsheet"


def table(rows: int) -> pd.DataFrame:
    """Four columns of fractions, one of whole numbers, one of words, and the target."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 4)).round(5)).add_prefix("x")
    towns = np.array(["Bonn", "Köln", "Ulm", "Wuppertal"])[random.integers(4, size=rows)]
    return frame.assign(rooms=random.integers(1, 9, rows), town=towns, price=random.gamma(4, 100, rows).round(2))


def write_zip(path: Path, files: dict[str, Iterable[str]]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, parts in files.items():
            archive.writestr(name, "".join(parts))


def xml_rows(frame: pd.DataFrame, row: str, number: str, text: str) -> list[str]:
    cells = "".join(number if frame[name].dtype.kind in "if" else text for name in frame)
    lines = [row.format(cells.format(*values)) for values in frame.itertuples(index=False)]
    return [row.format("".join(text.format(name) for name in frame)), *lines]


def write_xlsx(frame: pd.DataFrame, path: Path) -> None:
    rows = xml_rows(frame, "<row>{}</row>", "<c><v>{}</v></c>", '<c t="inlineStr"><is><t>{}</t></is></c>')
    link = f'<Relationships><Relationship Id="r1" Type="{LINKS}/{{}}" Target="{{}}"/>'
    files: dict[str, Iterable[str]] = {
        "[Content_Types].xml": ["<Types/>"],
        "_rels/.rels": [link.format("officeDocument", "xl/workbook.xml"), "</Relationships>"],
        "xl/_rels/workbook.xml.rels": [link.format("worksheet", "worksheets/sheet1.xml"), "</Relationships>"],
        "xl/workbook.xml": ['<workbook><sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>'],
        "xl/worksheets/sheet1.xml": ["<worksheet><sheetData>", *rows, "</sheetData></worksheet>"],
    }
    write_zip(path, files)


def write_ods(frame: pd.DataFrame, path: Path) -> None:
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = xml_rows(frame, "<table:table-row>{}</table:table-row>", number, text)
    content = ['<office:spreadsheet><table:table table:name="Data">', *rows, "</table:table></office:spreadsheet>"]
    write_zip(path, {"mimetype": [ODS], "META-INF/manifest.xml": ["<manifest:manifest/>"], "content.xml": content})


def write_arff(frame: pd.DataFrame, path: Path) -> None:
    kinds = [f"@attribute {name} {'numeric' if name != 'town' else 'string'}\n" for name in frame]
    path.write_text("".join(["@relation r\n", *kinds, "@data\n", frame.to_csv(header=False, index=False)]), "utf-8")


FileFormat = tuple[Callable[[pd.DataFrame, Path], object], Callable[[Path], object]]


def text_format(write: dict[str, Any], read: dict[str, Any]) -> FileFormat:
    return partial(pd.DataFrame.to_csv, index=False, **write), partial(pd.read_csv, **read)


EUROPEAN = {"sep": ";", "decimal": ",", "encoding": "cp1252"}
FORMATS: dict[str, FileFormat] = {
    "plain.csv": text_format({}, {}),
    "european.csv": text_format(EUROPEAN, EUROPEAN),
    "quoted.csv": text_format({"quoting": 1}, {}),
    "spaces.txt": text_format({"sep": " "}, {"sep": r"\s+"}),
    "utf-16.tsv": text_format({"sep": "\t", "encoding": "utf-16"}, {"sep": "\t", "encoding": "utf-16"}),
    "packed.csv.gz": text_format({"compression": {"method": "gzip", "compresslevel": 1}}, {}),
    "weka.arff": (write_arff, partial(pd.read_csv, skiprows=9, header=None)),
    "snappy.parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "zstd.parquet": (partial(pd.DataFrame.to_parquet, compression="zstd"), pd.read_parquet),
    "excel.xlsx": (write_xlsx, partial(pd.read_excel, engine="calamine")),
    "calc.ods": (write_ods, partial(pd.read_excel, engine="calamine")),
}


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and on all cores together."""
    start, before = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - start, sum(os.times()[:4]) - before


def best(work: Callable[[], object], tries: int) -> str:
    """Each try has a new process, as a user's script has."""
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        clock, cpu = zip(*(pool.apply(seconds, [work]) for _ in range(tries)), strict=True)
    return f"{min(clock):.2f} | {min(cpu):.2f}"


def main() -> None:
    binary, rows = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000
    frame = table(rows)
    print("| File | ksweep (s) | its CPU (s) | pandas (s) | its CPU (s) |\n|---|---|---|---|---|")
    for name in sys.argv[3:] or FORMATS:
        write, read = FORMATS[name]
        with tempfile.TemporaryDirectory() as folder:
            path, experiment = Path(folder, name), Path(folder, "read.toml")
            write(frame, path)
            experiment.write_text(EXPERIMENT.format(name))
            check = partial(subprocess.run, [binary, "check", str(experiment)], check=True, stdout=subprocess.DEVNULL)
            tries = 1 if path.suffix in (".xlsx", ".ods") else 3
            print(f"| {name} | {best(check, tries)} | {best(partial(read, path), tries)} |", flush=True)


if __name__ == "__main__":
    main()
