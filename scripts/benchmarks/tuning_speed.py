"""Trials an hour on CartPole beside RL Zoo, on all the cores, from a command's start to its exit.

Both tools get the same steps and evaluations, TPE, and their own median pruner. The Zoo runs in its
fastest form: a process for each core with one thread, and its evaluation games played at once.
rlcade's time includes a final of two runs, which do not count as trials.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import optuna
import yaml
from timing import Comparison, show

from toolkit.config.resolve import resolve
from tuning.workers.local import usable_cores

ENV = "CartPole-v1"
SPACE = {
    "algo.learning_rate": {"low": 1e-4, "high": 1e-2, "log": True},
    "algo.gamma": {"low": 0.8, "high": 0.999, "log": True, "complement": True},
}
# What stock SB3 can do too.
PLAIN = {"learning_rate_decay": 0, "policy_kwargs": {"net_arch": [64, 64], "activation_fn": "ReLU"}}
PLAIN_DQN = {"double_q": False, "dueling": False, "loss": "huber"}
SHARED_KEYS = {
    *("buffer_size", "learning_starts", "batch_size", "n_steps", "train_freq", "gradient_steps"),
    *("target_update_interval", "exploration_fraction", "exploration_final_eps", "max_grad_norm"),
    *("gae_lambda", "ent_coef", "vf_coef", "normalize_advantage", "use_rms_prop", "n_epochs"),
}


def trials_an_hour(commands: list[list[Any]], folder: Path) -> float:
    start = time.perf_counter()
    with (folder / "log").open("w") as log:
        processes = [
            subprocess.Popen(list(map(str, command)), cwd=folder, stdout=log, stderr=log)
            for command in commands
        ]
        if any([process.wait() for process in processes]):  # noqa: C419  (it waits for all)
            sys.exit((folder / "log").read_text())
    hours = (time.perf_counter() - start) / 3600
    trials = optuna.load_study(study_name=None, storage=f"sqlite:///{folder}/out/study.db").trials
    pruned = sum(trial.state is optuna.trial.TrialState.PRUNED for trial in trials)
    print(f"{folder.name}: {len(trials)} trials, {pruned} pruned, in {hours * 3600:.0f} s")
    return len(trials) / hours


def ours(folder: Path, algo: str, trials: int, steps: int, matched: bool) -> float:
    command = [sys.executable, "-m", "toolkit", "tune", ENV, "--algo", algo, "--out", "out"]
    options = ["--trials", trials, "--steps", steps, "--workers", usable_cores()]
    options += ["--finalists", 1, "--final-seeds", 1]
    if matched:
        plain = PLAIN | (PLAIN_DQN if algo == "dqn" else {})
        (folder / "config.yaml").write_text(yaml.dump({"algo": plain}))
        (folder / "space.yaml").write_text(yaml.dump(SPACE))
        options += ["--config", "config.yaml", "--space", "space.yaml"]
    return trials_an_hour([[*command, *options]], folder)


def zoo(folder: Path, algo: str, trials: int, steps: int, matched: bool, python: Path) -> float:
    config, storage = resolve(ENV, {"algo": algo}), f"sqlite:///{folder}/out/study.db"
    (folder / "out").mkdir()
    optuna.create_study(storage=storage, study_name="zoo", direction="maximize")
    program = [Path(__file__).with_name("zoo_study.py")] if matched else ["-m", "rl_zoo3.train"]
    command = [python.absolute(), *program, "--env", ENV, "--algo", algo, "-n", steps, "-optimize"]
    command += ["--storage", storage, "--study-name", "zoo", "--max-total-trials", trials]
    command += ["--n-evaluations", config.eval.count, "--eval-episodes", config.eval.episodes]
    command += ["--n-eval-envs", config.eval.episodes, "--num-threads", 1, "--no-optim-plots"]
    if matched:
        settings = config.algo.model_dump(include=SHARED_KEYS) | {
            "n_envs": config.n_envs,
            "n_timesteps": steps,
            "policy": "MlpPolicy",
            "policy_kwargs": "dict(net_arch=[64, 64], activation_fn=nn.ReLU)",
        }
        (folder / "config.yml").write_text(yaml.dump({ENV: settings}))
        command += ["--conf-file", "config.yml"]
    return trials_an_hour([[*command, "--seed", seed] for seed in range(usable_cores())], folder)


def measure(zoo_python: Path, algo: str = "dqn", steps: int = 20_000) -> None:
    """Unmatched, each tool has its own preset and space, so their trials differ in cost."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    rows = []
    for matched, trials in [(True, 30), (False, 12)]:
        with TemporaryDirectory() as scratch:
            for folder in (folders := [Path(scratch, "rlcade"), Path(scratch, "zoo")]):
                folder.mkdir()
            mine = ours(folders[0], algo, trials, steps, matched)
            theirs = zoo(folders[1], algo, trials, steps, matched, zoo_python)
        what = f"{algo}, {'the same network and space' if matched else 'each with its defaults'}"
        rows.append(Comparison(what, mine, "RL Zoo", theirs))
    show(f"Trials an hour on {usable_cores()} cores", rows)
