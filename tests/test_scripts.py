import gzip
import io
import pickle
import runpy
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest

import toolkit
from toolkit.datasets import read_dataset

SCRIPTS = Path(__file__).parents[1] / "scripts"


@pytest.fixture
def script(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(SCRIPTS)

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(SCRIPTS / name), run_name="__main__")
        out, err = capsys.readouterr()
        assert stop.value.code == 0, err
        return out

    return run


@pytest.mark.parametrize(
    ("line", "game"),
    [
        ("tetris_dqn_vs_a2c.py", "tetris-keys"),
        ("tetris_dqn_vs_a2c.py --placement", "tetris"),
        ("breakout_dqn_vs_a2c.py", "breakout"),
    ],
)
def test_the_exercises(script, line, game):
    script(*line.split(), "--quick", "--out", "mine")
    made = {path.name for path in Path("mine").iterdir()}
    assert made == {"dqn", "a2c", "curves.png", "replay.mp4", "report.html"}
    for algo in ("dqn", "a2c"):
        config = toolkit.Run(f"mine/{algo}").config
        assert (config.env.id, config.algo.name) == (game, algo)
        if game == "tetris-keys":
            assert config.algo.policy_kwargs.features_extractor_kwargs.layers in (3, 4)
            assert 0.7 <= config.algo.gamma <= 0.95
            assert getattr(config.algo, "loss", "squared") == "squared"


def test_cnns_learn_real_digits(script):
    """scikit-learn's 1,797 digits, from Alpaydin and Kaynak's set in the UCI repository."""
    from sklearn.datasets import load_digits

    digits = load_digits()
    for part, rows in [("train", slice(1400)), ("t10k", slice(1400, None))]:
        for kind, array in [("images", digits.images[rows] * 15), ("labels", digits.target[rows])]:
            header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
            content = gzip.compress(header + array.astype(np.uint8).tobytes())
            Path(f"{part}-{kind}-idx{array.ndim}-ubyte.gz").write_bytes(content)
    lines = script("classify.py", ".", "--cnn", "board", "--cnn", "screen").splitlines()
    scores = {line.split()[0]: float(line.split()[-1].rstrip("%")) for line in lines[2:]}
    assert 50 < scores["softmax"] < min(scores["board"], scores["screen"])
    assert scores["board"] > 90


@pytest.mark.parametrize("form", ["binary", "python", "archive"])
def test_cifars_layouts(tmp_path, form):
    pixels, labels = np.random.default_rng(0).integers(256, size=(2, 3072), dtype=np.uint8), [3, 9]
    content = np.column_stack([labels, pixels]).astype(np.uint8).tobytes()
    if form == "python":
        content = pickle.dumps({b"data": pixels, b"labels": labels}, 4)
    names = [
        name + ".bin" * (form != "python")
        for name in ("data_batch_1", "data_batch_2", "test_batch")
    ]
    with tarfile.open(tmp_path / "cifar-10-binary.tar.gz", "w:gz") as archive:
        for name in names:
            (member := tarfile.TarInfo(f"cifar-10-batches-bin/{name}")).size = len(content)
            archive.addfile(member, io.BytesIO(content))
            if form != "archive":
                (tmp_path / name).write_bytes(content)
    training, test = read_dataset(tmp_path)
    assert (training.labels.tolist(), test.labels.tolist()) == ([3, 9, 3, 9], labels)
    assert test.images[1, 2, 0, 5] == pixels[1, 2 * 1024 + 5]


def test_a_batch_cannot_run_code(tmp_path):
    (tmp_path / "test_batch").write_bytes(b"cos\nmkdir\n(V" + bytes(tmp_path / "ran") + b"\ntR.")
    with pytest.raises(toolkit.UsageError, match="test_batch is damaged"):
        read_dataset(tmp_path)
    assert not (tmp_path / "ran").exists()
