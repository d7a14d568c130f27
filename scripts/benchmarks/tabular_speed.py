"""The tabular learners and planners beside their peers, and a world of a million states."""

import subprocess
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from quantecon.markov import DiscreteDP
from scipy import sparse
from timing import Comparison, rate, show

import custom_envs  # noqa: F401
from toolkit import tabular
from toolkit.tabular.dynamics import Dynamics
from toolkit.tabular.planners import ValueIteration
from toolkit.tabular.tables import table_for_planning

GAMMA, TOLERANCE = 0.999, 1e-6
PEER = """
import time, gymnasium
from bettermdptools.algorithms.rl import RL
env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("Taxi-v4"), 10**6)
start = time.perf_counter()
RL(env).q_learning(n_episodes=3000)
print(sum(env.length_queue) / (time.perf_counter() - start))
"""


def learning(peer_python: Path) -> list[Comparison]:
    output = subprocess.check_output([peer_python, "-c", PEER], stderr=subprocess.DEVNULL)
    theirs, env = float(output.split()[-1]), gymnasium.make("Taxi-v4")

    def ours(algo: str) -> float:
        return rate(lambda: tabular.learn(env, algo, 20_000_000).steps, 3)

    algos = [
        "q-learning",
        "sarsa",
        "expected-sarsa",
        "double-q",
        "monte-carlo",
        "actor-critic",
        "reinforce",
    ]
    return [Comparison(algo, ours(algo), "bettermdptools' Q-learning", theirs) for algo in algos]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The second call's seconds, since the first may compile."""
    work()
    start, result = time.perf_counter(), work()
    return time.perf_counter() - start, result


def planning(side: int, seed: int) -> None:
    """Both sides start from the same sparse matrices."""
    lake = gymnasium.make("FrozenLake-v1", desc=generate_random_map(side, 0.9, seed))
    task = Dynamics.of(table_for_planning(lake, None))
    ours, plan = timed(lambda: ValueIteration(task, GAMMA, TOLERANCE, None).solve())
    print(f"{side}×{side}, map {seed}: rlcade {ours:.2f} s")
    # QuantEcon has no ends of episodes, so they lead to one more state that is worth nothing.
    (states, actions), ends = task.rewards.shape, 1 - task.moves.sum(axis=1).reshape(-1, 1)
    blocks: Any = [[task.moves, np.maximum(ends, 0)], [None, np.ones((1, 1))]]
    moves = sparse.bmat(blocks, "csr")
    pairs = np.divmod(np.arange(states * actions + 1), actions)
    process = DiscreteDP(np.append(task.rewards, 0), moves, GAMMA, *pairs)
    for method in ["modified_policy_iteration", "value_iteration"]:
        theirs, result = timed(
            partial(process.solve, method, epsilon=2 * TOLERANCE, max_iter=10**6)
        )
        gap = abs(result.v[:-1] - plan.values).max()
        print(
            f"  QuantEcon's {method}: {theirs:.2f} s, {theirs / ours:.1f}×; values within {gap:.1g}"
        )


def memory(side: int) -> None:
    tracemalloc.start()
    start = time.perf_counter()
    world = gymnasium.make("rlcade/CornerGridWorld-v0", size=side, slip=0.2)
    tabular.value_iteration(world, gamma=0.99)
    seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    entries = len(world.get_wrapper_attr("P").outcomes)
    print(
        f"{side**2:,} states, {entries:,} entries: built and solved in {seconds:.1f} s, "
        f"with at most {peak / 1e6:,.0f} MB, or {peak / entries:.0f} bytes an entry"
    )


def measure(peer_python: Path) -> None:
    show("Learning steps a second on Taxi-v4", learning(peer_python))
    for seed in (0, 1):
        planning(300, seed)
    for side in (316, 1000):
        memory(side)
