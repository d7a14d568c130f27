import base64
import json
import pickle
import shutil
import zipfile
from pathlib import Path

import gymnasium
import pytest
import stable_baselines3
import torch as th

import toolkit
from toolkit import Run, UsageError
from toolkit.config.resolve import resolve

SAVED = Path(__file__).parents[1] / "saved_runs"


@pytest.fixture
def moved(tetris_run, tmp_path):
    return Run(shutil.copytree(tetris_run.path, tmp_path / "moved"))


class Tripwire:
    """Unpickling it creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def rewrite(archive_path, name, change):
    with zipfile.ZipFile(archive_path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(archive_path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, change(content) if member == name else content)


def test_a_moved_run_plays_the_same(tetris_run, moved):
    assert toolkit.evaluate(moved, max_steps=30) == toolkit.evaluate(tetris_run, max_steps=30)


def test_sb3s_own_load_plays_the_task(tetris_run):
    observation, _ = gymnasium.make("rlcade/Tetris-v0").reset(seed=0)
    stock = stable_baselines3.DQN.load(tetris_run.path / "model.zip")
    ours = toolkit.load(tetris_run, latest=True)
    assert stock.predict(observation, deterministic=True)[0] == ours.predict(observation)[0]


def test_loading_unpickles_nothing(moved, tmp_path):
    tripwire, model = Tripwire(tmp_path / "tripped"), moved.model_path(latest=False)
    pickled = {"policy_class": {":serialized:": base64.b64encode(pickle.dumps(tripwire)).decode()}}
    rewrite(model, "data", lambda data: json.dumps(json.loads(data) | pickled))
    assert toolkit.load(moved).num_timesteps == 40_000

    th.save(tripwire, tmp_path / "weights")
    rewrite(model, "policy.pth", lambda _: (tmp_path / "weights").read_bytes())
    with pytest.raises(UsageError, match="more than tensors"):
        toolkit.load(moved)
    assert not tripwire.path.exists()


def test_a_module_is_imported_only_when_named_again(tmp_path):
    env = "tests.toy_envs:Treadmill-v0"
    run = toolkit.train(env, steps=16, out=tmp_path, progress=False)
    with pytest.raises(UsageError, match=f"--env {env}"):
        toolkit.evaluate(run)
    assert toolkit.evaluate(run, env=env).mean == 3


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run.json", "{"),
        ("run.json", '{"format": 99}'),
        ("config.yaml", "env: 3"),
        ("best_model.zip", ""),
    ],
)
def test_a_damaged_or_newer_file_is_named(moved, name, content):
    (moved.path / name).write_text(content)
    with pytest.raises(UsageError, match=name):
        toolkit.load(moved.path)


def test_a_failed_save_leaves_the_old_agent(moved, monkeypatch):
    def half_write(path, content):
        path.write_text("PK")
        raise OSError("disk full")

    before = {path: path.read_bytes() for path in moved.path.glob("*.*")}
    monkeypatch.setattr(Path, "write_bytes", half_write)
    with pytest.raises(OSError, match="disk full"):
        moved.save_agent(b"a new agent", latest=True)
    assert {path: path.read_bytes() for path in moved.path.glob("*.*")} == before


def test_a_half_written_row_is_not_read(moved):
    rows = len(moved.table("episodes")["step"])
    with (moved.path / "episodes.csv").open("a") as file:
        file.write("41000,9.")
    assert len(moved.table("episodes")["step"]) == rows


def test_runs_are_never_overwritten(moved, tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="already exists"):
        toolkit.train("tetris", out=moved.path)
    monkeypatch.chdir(tmp_path)
    paths = [Run.create(None, resolve("tetris"), "cpu").path for _ in range(2)]
    assert paths == [Path("runs/tetris-dqn-1"), Path("runs/tetris-dqn-2")]


def test_a_run_of_format_1_opens_whole(tmp_path):
    run = Run(SAVED / "format-1")
    observation, _ = gymnasium.make("rlcade/Tetris-v0", height=6).reset(seed=0)
    q = toolkit.load(run).q_values(observation)
    assert q[:3] == pytest.approx([1.315, 1.3101, 1.311], abs=1e-3)
    assert run.table("evaluations")["step"].tolist() == [0, 12_800]
    assert toolkit.plot(run, tmp_path / "curve.png").exists()


def test_a_deep_run_of_format_2_opens_whole_and_goes_on(tmp_path):
    run = Run(shutil.copytree(SAVED / "format-2/dqn", tmp_path / "run"))
    observation, _ = gymnasium.make("rlcade/Tetris-v0", height=6, width=6).reset(seed=0)
    q = toolkit.load(run).q_values(observation)
    assert q[:3] == pytest.approx([0.6467, 0.5295, 0.5197], abs=1e-3)
    assert list(run.stages()) == [0]
    games = run.table("episodes")["return"].tolist()
    toolkit.resume(run, steps=300, progress=False)
    assert run.table("evaluations")["step"].tolist() == [0, 256, 300]
    assert run.table("episodes")["return"].tolist()[: len(games)] == games


def test_a_tabular_run_of_format_2_opens_whole_and_goes_on(tmp_path):
    run = Run(shutil.copytree(SAVED / "format-2/sarsa", tmp_path / "run"))
    assert "0.263   0.397  0.539  0.673  0.002" in str(toolkit.show(run))
    assert toolkit.draw(run, tmp_path / "values.gif").exists()
    toolkit.resume(run, steps=3000, progress=False)
    assert run.table("evaluations")["step"].tolist() == [0, 2000, 3000]
