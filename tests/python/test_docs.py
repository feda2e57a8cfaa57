"""Runs the commands and the Python of README.md and docs/*.md, each page in a folder of its own.

What runs, from top to bottom: every `sh` and `python` block, and each indented line that starts with
`paretree`. A `toml` block whose first line is `# NAME.toml` is saved under that name. `LEFT_OUT` has the
lines that need the network, the checkout or a $VARIABLE of the reader's.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import paretree

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("PARETREE", ROOT / "target/debug/paretree")).resolve()
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

BLOCK = re.compile(r"^```(\w*)\n((?s:.*?))^```$|^    (paretree (?:.*\\\n)*.*)", re.MULTILINE)
LEFT_OUT = re.compile(r"^(cargo |pip |scripts/|python3? benchmarks/|.*\$[A-Z]).*", re.MULTILINE)
LINK = re.compile(r"""(?:\]\(|src=")([\w./-]*)(?:#([\w-]+))?[)"]""")
HOOK = """import csv, sys
for row in csv.DictReader(sys.stdin):
    print("approve" if int(row["income"]) >= 3000 and int(row["age"]) >= 35 else "deny")
"""


def applicants(seed):
    random, rows = np.random.default_rng(seed), 200
    table = pd.DataFrame(
        {
            "age": random.integers(4, 15, rows) * 5,
            "income": random.integers(1, 9, rows) * 1000,
            "debt": random.integers(0, 4, rows) * 500,
            "region": random.choice(["north", "south", "east"], rows),
            "zip": random.choice([1010, 2020], rows),
            "sex": random.choice(["f", "m"], rows),
        }
    )
    return table.assign(decision=np.where((table.income >= 3000) & (table.age >= 35), "approve", "deny"))


def shell(script, folder):
    path = os.pathsep.join([str(BINARY.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    environment = os.environ | {"PATH": path}
    ended = subprocess.run(
        command, check=False, cwd=folder, env=environment, input=b"", capture_output=True, timeout=120
    )
    assert ended.returncode == 0, f"{script}\n{ended.stderr.decode()}"


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    """The files that a page may take for granted."""
    folder = tmp_path_factory.mktemp("given")
    for seed, name in enumerate(["applicants.csv", "new.csv", "march.csv"]):
        applicants(seed).to_csv(folder / name, index=False)
    (folder / "model.py").write_text(HOOK)
    shell("paretree example loan && paretree explain applicants.csv --out out", folder)
    return folder


def python_names():
    """The names that a page's Python may take for granted."""
    X = applicants(0)
    y = X.pop("decision")
    columns = make_column_transformer(("passthrough", ["age", "income"]))
    model = make_pipeline(columns, DecisionTreeClassifier(random_state=0)).fit(X, y)
    return {"paretree": paretree, "X": X, "y": y, "model": model}


def run(text, folder):
    names = python_names()
    for language, code, command in BLOCK.findall(text):
        if command or language == "sh":
            shell(LEFT_OUT.sub("", (command or code).replace("\\\n", "")), folder)
        elif language == "python":
            exec(code, names)  # noqa: S102 (the code is that of our own docs)
        elif language == "toml" and (name := re.match(r"# ([\w-]+\.toml)\n", code)):
            (folder / name[1]).write_text(code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_runs(page, given, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(given, tmp_path, dirs_exist_ok=True))
    run(page.read_text(), tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "    paretree explain --no-such-flag\n",
        "```sh\ncargo build\nparetree show nowhere | cat\ntrue\n```\n",
        "```python\nassert not paretree\n```\n",
    ],
)
def test_a_broken_page_fails(text, tmp_path):
    with pytest.raises(AssertionError):
        run(text, tmp_path)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_of_a_page_lead_somewhere(page):
    for path, anchor in LINK.findall(BLOCK.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
