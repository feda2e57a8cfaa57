"""Parts of a search: as files, and on a Dask cluster of two one-thread workers on loopback."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import traceback

import distributed
import numpy as np
import pandas as pd
import pytest

import paretree

FLAGS = ["--class=tree,list", "--max-size=3", "--cuts=8"]


def command(*words, status=0):
    words = [sys.executable, "-m", "paretree", *map(str, words)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def noisy(rows, columns):
    random = np.random.default_rng(0)
    X = random.integers(0, 50, (rows, columns))
    return X, (X[:, 0] + X[:, 1] * (X[:, 2] > 20) + random.integers(0, 40, rows)) // 40 % 2


@pytest.fixture
def table(tmp_path):
    X, y = noisy(400, 6)
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
        yield client


def test_merged_parts_give_the_report_of_one_run(table, tmp_path):
    whole, folder = command("explain", table, *FLAGS, "--json").stdout, tmp_path / "parts"
    for number in (3, 1):
        command("explain", table, *FLAGS, "--part", f"{number}/3", "--out", folder)
    short = command("merge", folder, folder / "part-1-of-3.json", "--json")
    assert not json.loads(short.stdout)["complete"] and "missing: 2/3" in short.stderr
    assert not any(point["optimal"] for point in json.loads(short.stdout)["front"][2:])

    (tmp_path / "last").write_text(command("explain", table, *FLAGS, "--part=2/3").stdout)
    moved = table.rename(tmp_path / "moved.csv")
    command("merge", folder, tmp_path / "last", "--data", moved, "--out", tmp_path / "out")
    merged = json.loads((tmp_path / "out/report.json").read_text())
    assert merged["complete"] and merged | {"run": 0} == json.loads(whole) | {"run": 0}


def test_merge_refuses_what_does_not_belong_together(table, tmp_path):
    def part(name, *flags):
        (tmp_path / name).write_text(command("explain", table, "--max-size=2", *flags).stdout)
        return tmp_path / name

    def refusal(*paths):
        return command("merge", *paths, status=2).stderr

    first = part("first", "--part=1/2")
    assert "different problems" in refusal(first, part("other", "--part=2/2", "--cuts=3"))
    assert "splits into 2 and 3" in refusal(first, part("third", "--part=2/3"))
    assert "not a file from --part" in refusal(table)
    (tmp_path / "renamed").write_text(first.read_text().replace('"1/2"', '"2/2"'))
    assert "has been changed" in refusal(first, tmp_path / "renamed")
    table.write_text("\n".join(table.read_text().splitlines()[:-1]))
    assert "the table has changed" in refusal(first)
    assert "I from 1 to N" in command("explain", table, "--part=0/2", status=2).stderr
    assert "labelled samples" in command("explain", table, "--part=1/2", "--command=cat", status=2).stderr


@pytest.mark.parametrize("kind", ["tree", "diagram", "list", "set"])
def test_a_cluster_gives_the_report_of_one_process(client, kind):
    X, y = noisy(400, 6)
    options = {"class_": kind, "max_size": 3, "cuts": 8}
    spread = paretree.explain(None, X, y, client=client, parts=5, **options)
    assert spread.complete and spread.report == paretree.explain(None, X, y, **options).report
    assert not client.list_datasets()


def test_the_model_answers_on_every_worker(client, tmp_path):
    def model(rows):
        (tmp_path / str(os.getpid())).touch()
        time.sleep(0.2)
        return np.where(rows["a"] > 3, "high", "low")

    front = paretree.explain(model, pd.DataFrame({"a": range(60)}), client=client)
    assert front[1].errors == 0
    assert {int(path.name) for path in tmp_path.iterdir()} == set(client.run(os.getpid).values())

    def broken_model(rows):
        raise KeyError("no such feature")

    with pytest.raises(KeyError, match="no such feature") as caught:
        paretree.explain(broken_model, np.eye(3), client=client)
    assert traceback.extract_tb(caught.tb)[-1].name == "broken_model"


def test_the_command_runs_its_black_box_on_the_workers(client, tmp_path):
    (tmp_path / "model.py").write_text(
        "import os, sys\nopen(f'parent-{os.getppid()}', 'w')\n"
        "for row in sys.stdin.read().split()[1:]: print(row.startswith('007'))"
    )
    (tmp_path / "pool.csv").write_text("code,n\n" + "".join(f"00{n % 9},{n}\n" for n in range(50)))
    spec = tmp_path / "spec.toml"
    spec.write_text(
        f"data = 'pool.csv'\nmax_size = 2\n[blackbox]\ncommand = ['{sys.executable}', 'model.py']"
    )
    flags = ["--scheduler", client.scheduler.address, "--parts=2", "--out", tmp_path / "out", "--json"]
    report = json.loads(command("explain", spec, *flags).stdout)
    assert report["complete"] and report["front"][-1]["errors"] == 0 < report["front"][0]["errors"]
    parents = {int(path.name.split("-")[1]) for path in tmp_path.glob("parent-*")}
    assert parents and parents <= set(client.run(os.getpid).values())

    (tmp_path / "model.py").write_text("raise SystemExit('out of order')")
    assert "out of order" in command("explain", spec, *flags, "--retries=0", status=1).stderr


def test_a_time_limit_ends_the_parts_and_claims_nothing(client):
    front = paretree.explain(None, *noisy(2000, 30), max_depth=6, time_limit=1, client=client)
    assert not front.complete and len(front) > 3
    # Both workers are free again.
    assert client.gather(client.map(abs, [-1, -2])) == [1, 2]


def test_a_killed_worker_loses_nothing(client):
    X, y = noisy(400, 10)
    options = {"max_depth": 3, "cuts": 12}
    process_of, killed = client.run(os.getpid), []

    def kill_a_busy_worker():
        seen = set()
        while not killed and not ended.is_set():
            busy = {worker: keys for worker, keys in client.processing().items() if keys}
            seen.update(*busy.values())
            if busy and len(seen) >= 5:
                killed.append(process_of[next(iter(busy))])
                os.kill(killed[0], signal.SIGKILL)

    ended, killer = threading.Event(), threading.Thread(target=kill_a_busy_worker)
    killer.start()
    try:
        spread = paretree.explain(None, X, y, client=client, parts=30, **options)
    finally:
        ended.set()
        killer.join()
    assert killed and spread.complete and spread.report == paretree.explain(None, X, y, **options).report
