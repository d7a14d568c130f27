import json
import os
import re
import shlex
import shutil
from html import unescape
from pathlib import Path

import pytest

import toolkit
from tests import toy_envs  # noqa: F401
from tests.servers import need
from toolkit.config.resolve import resolve
from toolkit.config.yaml_text import parse_assignments
from toolkit.experiments import Experiment
from toolkit.reports.commands import train_command

NAME = "<img src=x onerror=alert(1)> $x^$ & '한글'"


def experiment(path, seeds, algo, steps, overrides=None):
    """As `--seeds` makes it, but without waiting for workers."""
    settings = {"algo": algo, "steps": steps, "eval.count": 2} | (overrides or {})
    made = Experiment.create(path, resolve("windy", settings), seeds)
    for seed in range(seeds):
        toolkit.train(
            "windy", seed=seed, overrides=settings, out=made.folder_of(seed), progress=False
        )
    return made


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    return [
        experiment(root / NAME, 4, "q-learning", 30_000),
        experiment(root / "hasty", 4, "sarsa", 50, {"env.slip": 0, "env.step_reward": -1}),
        experiment(root / "kings", 2, "sarsa", 50, {"env.king_moves": True}),
    ]


@pytest.fixture(scope="module")
def page(folders):
    return toolkit.report(folders, folders[0].path.parent / "report.html", max_steps=20)


def words(page):
    return " ".join(unescape(re.sub("<[^>]*>", " ", page.read_text("utf-8"))).split())


def test_the_page_says_what_the_scores_show(page):
    text = words(page)
    assert f"{NAME} beats hasty by 5 (p = 0.029)." in text
    assert "4 -15 -15 to -15 -15 -15 to -15 80 hasty" in text
    assert "hasty: 80 of 80 games cut short at 20 steps." in text
    assert "used different rules" in text
    assert "different budgets" in text
    assert (text.count("windy:random built in"), text.count("Sutton and Barto")) == (2, 1)
    assert "algo.name q-learning sarsa sarsa" in text
    assert "algo.gamma" not in text


def test_single_runs_get_no_verdict(folders, tmp_path):
    runs = [folder.runs[0] for folder in folders[:2]]
    text = words(toolkit.report(runs, tmp_path / "a.html", max_steps=20))
    assert "Too few seeds" in text
    assert "at least --seeds 4" in text
    assert "beats" not in text
    assert "different rules" not in text


def test_an_env_without_pictures_still_gets_a_report(tmp_path):
    run = toolkit.train("Doors-v0", "a2c", steps=16, out=tmp_path / "a", progress=False)
    assert "cannot be shown" in words(toolkit.report(run, tmp_path / "a.html"))
    (run.path / "config.yaml").write_text(
        (run.path / "config.yaml").read_text().replace("Doors", "this:Doors")
    )
    with pytest.raises(toolkit.UsageError, match="name it again"):
        toolkit.report(run, tmp_path / "a.html")


@pytest.mark.parametrize(
    ("env", "settings"),
    [
        ("tetris", {"train_env.height": None, "env.height": 10, "algo.learning_rate": 1e-5}),
        ("tetris", {"algo": "a2c", "env.obs_type": "board", "minutes": 0.5, "seed": 3}),
        ("breakout", {"algo.policy_kwargs": {"cnn": "nature", "net_arch": []}, "train_env": {}}),
        ("tetris-keys", {"preset": False, "init_from": "it's here"}),
        (
            "gridworld",
            {
                "env.layout": "S#G\n...\nwind: 0 1 0",
                "algo": "td-prediction",
                "algo.policy": [0] * 6,
            },
        ),
        ("FrozenLake-v1", {"env.map_name": "1e3", "env.desc": ["SF", "FG"], "env.x": "no"}),
    ],
)
def test_the_command_repeats_the_run(tmp_path, env, settings):
    run = toolkit.Run.create(tmp_path / NAME, resolve(env, settings), "cpu")
    _, _, named, *rest = shlex.split(train_command(run))
    pairs = list(zip(rest[::2], rest[1::2], strict=True))
    flags = {flag[2:].replace("-", "_"): value for flag, value in pairs if flag != "--set"}
    assert flags.pop("out") == str(run.path)
    assignments = parse_assignments([value for flag, value in pairs if flag == "--set"])
    assert resolve(named, assignments, flags) == run.config


def test_results_show_themselves_in_a_notebook(folders, page, tmp_path):
    run = folders[0].runs[0]
    shown = [folders[0], run, toolkit.evaluate(folders[0]), toolkit.plot(run, tmp_path / "a.svg")]
    shown += [toolkit.record(run, tmp_path / "a.mp4", max_steps=1), page]
    tags = [re.findall(r"<(table|img|video|iframe)", each._repr_html_()) for each in shown]
    assert tags == [*[["table", "img"]] * 2, ["table"], ["img"], ["video"], ["iframe"]]


def test_in_a_browser_the_videos_play_and_nothing_is_fetched(page, tmp_path):
    need(shutil.which("chromium") and shutil.which("chromedriver"), "Chromium and ChromeDriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    flags = ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    address = Path(shutil.copy(page, tmp_path)).as_uri()
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        browser.get_log("performance")
        browser.get(address)
        played = browser.execute_script(
            """return Promise.all([...document.querySelectorAll("video")].map(async video => {
                await video.play();
                while (!video.currentTime) await new Promise(go => setTimeout(go, 50));
                return video.videoWidth;
            }))"""
        )
        assert len(played) == 3
        assert all(played)
        assert browser.execute_script("return [...document.images].every(i => i.naturalWidth)")
        assert browser.title.startswith(NAME)
        narrow = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", narrow)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
        assert browser.get_log("browser") == []
        events = [
            json.loads(entry["message"])["message"] for entry in browser.get_log("performance")
        ]
    urls = {
        e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"
    }
    assert {url for url in urls if not url.startswith("data:")} == {address}
