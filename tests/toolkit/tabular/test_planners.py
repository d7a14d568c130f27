import itertools

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import TransformReward
from hypothesis import given
from hypothesis import strategies as st
from quantecon.markov import DiscreteDP

from tests.toy_envs import Listed
from toolkit import UsageError, tabular

FIGURE_4_1 = [[0, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, 0]]
PLANNERS = {
    "policy-iteration": tabular.policy_iteration,
    **{
        sweep: lambda env, sweep=sweep, **settings: tabular.value_iteration(
            env, sweep=sweep, **settings
        )
        for sweep in ["synchronous", "in-place", "accelerated"]
    },
}
every_planner = pytest.mark.parametrize("plan", PLANNERS.values(), ids=PLANNERS)


def world(name="", **options):
    return gymnasium.make(f"custom_envs:rlcade/{name}GridWorld-v0", **options)


def steps_taken(env, actions):
    state, _ = env.reset(seed=0)
    for step in range(1, 10_000):
        state, _, terminated, *_ = env.step(actions[state])
        if terminated:
            return step


def quantecon_values(env, gamma):
    """With one more state, in which a terminated episode stays."""
    states, actions = env.observation_space.n, env.action_space.n
    rewards, moves = np.zeros((states + 1, actions)), np.zeros((states + 1, actions, states + 1))
    moves[states, :, states] = 1
    for state, action in np.ndindex(states, actions):
        for chance, after, reward, terminated in env.unwrapped.P[state][action]:
            rewards[state, action] += chance * reward
            moves[state, action, states if terminated else after] += chance
    return DiscreteDP(rewards, moves, gamma).solve("policy_iteration").v[:states]


def test_figure_4_1():
    env = world("Corner", size=4)
    assert tabular.evaluate_policy(env, gamma=1).reshape(4, 4) == pytest.approx(
        np.array(FIGURE_4_1)
    )
    first, second, *_, last = tabular.evaluation_sweeps(env, gamma=1)
    assert first.tolist() == [0, *[-1] * 14, 0]
    assert second.tolist() == [0, -1.75, -2, -2, -1.75, *[-2] * 6, -1.75, -2, -2, -1.75, 0]
    assert last == pytest.approx(np.ravel(FIGURE_4_1))


@every_planner
@pytest.mark.parametrize(("king_moves", "steps"), [(False, 15), (True, 7)])
def test_the_shortest_path_through_the_wind(plan, king_moves, steps):
    env = world("Windy", king_moves=king_moves)
    result = plan(env, gamma=1)
    assert result.values[30] == pytest.approx(-steps)
    assert steps_taken(env, result.actions) == steps


@every_planner
def test_gridworld_goes_round_its_traps(plan):
    result = plan(world(), gamma=0.9)
    assert result.values[0] == pytest.approx(0.9**5)
    assert steps_taken(world(), result.actions) == 6


@every_planner
@pytest.mark.parametrize("env_id", ["FrozenLake8x8-v1", "CliffWalking-v1", "Taxi-v4"])
def test_toy_text_agrees_with_quantecon(plan, env_id):
    """The goals of the last two are not absorbing."""
    env = gymnasium.make(env_id)
    assert abs(plan(env, gamma=0.99).values - quantecon_values(env, 0.99)).max() < 1e-6


@every_planner
@pytest.mark.parametrize(("seed", "gamma"), list(enumerate([0, 0.5, 0.9, 0.99, 0.999])))
def test_random_processes_agree_with_quantecon_within_the_stated_bound(plan, seed, gamma):
    draw = np.random.default_rng(seed)

    def outcomes():
        columns = draw.dirichlet([1] * 3), draw.integers(30, size=3), draw.normal(size=3)
        return list(zip(*columns, draw.random(3) < 0.01 * (seed % 2), strict=True))

    env = Listed([[outcomes() for _ in range(4)] for _ in range(30)])
    result, exact = plan(env, gamma=gamma, use_table=True), quantecon_values(env, gamma)
    assert abs(result.values - exact).max() - 1e-9 <= result.error_bound <= 1e-6
    assert tabular.evaluate_policy(env, result.actions, gamma=gamma) == pytest.approx(
        exact, abs=1e-5
    )


@every_planner
@pytest.mark.parametrize("gamma", [0.9, 1])
def test_among_tied_actions_the_policy_still_reaches_the_goal(plan, gamma):
    """Far from the goal, every discounted value rounds to nothing. Undiscounted, all are 1."""
    env = world(layout=["G" + "." * 399 + "S", "." * 401])
    assert steps_taken(env, plan(env, gamma=gamma).actions) == 400


def test_a_first_policy_that_never_ends_is_no_obstacle():
    result = tabular.policy_iteration(world("Windy"), gamma=1, policy=[3] * 70)
    assert result.values[30] == pytest.approx(-15)
    with pytest.raises(UsageError, match="no finite answer"):
        tabular.evaluate_policy(world("Windy"), [3] * 70, gamma=1)


@every_planner
def test_a_large_slippery_world_without_a_discount(plan):
    env = world("Corner", size=40, slip=0.3)
    result = plan(env, gamma=1)
    assert result.q_values.max(axis=1) == pytest.approx(result.values)
    assert -60 < result.values.min() < -39


@every_planner
def test_unreachable_goals(plan):
    assert plan(world(layout="S#G"), gamma=1).values[0] == 0
    assert plan(world("Windy", layout="S#G"), gamma=0.9).values[0] == pytest.approx(-10)
    assert plan(world("Windy", layout=".#S.G"), gamma=1).values[[0, 2]].tolist() == [-np.inf, -2]
    with pytest.raises(UsageError, match="no finite answer"):
        plan(world("Windy", layout="S#G"), gamma=1)


@every_planner
def test_a_loop_that_gains_for_ever_is_reported(plan):
    with pytest.raises(UsageError, match="gains reward for ever"):
        plan(world(trap_reward=1), gamma=1)


ACTIONS = st.tuples(
    st.lists(st.integers(0, 4), min_size=1, max_size=2), st.sampled_from([0, 0, -1, -3])
)


@every_planner
@given(rows=st.lists(st.lists(ACTIONS, min_size=1, max_size=2), min_size=4, max_size=4))
def test_undiscounted_values_are_the_best_of_every_policy(plan, rows):
    """State 4 is the end, and pays 2. The slow model follows each policy for 2²⁰ steps."""
    lists = [
        [[(1 / len(to), s % 4, cost + 2 * (s == 4), s == 4) for s in to] for to, cost in row]
        for row in rows
    ]

    def totals(policy):
        chain = np.zeros((5, 5))
        chain[4, 4] = 1
        for state, action in enumerate(policy):
            for chance, after, reward, terminated in lists[state][action]:
                chain[state, after] += chance * (not terminated)
                chain[state, 4] += chance * reward
        values = np.linalg.matrix_power(chain, 2**20)[:4, 4]
        return np.where(values < -1000, -np.inf, values)

    best = np.max(
        [totals(p) for p in itertools.product(*(range(len(row)) for row in rows))], axis=0
    )
    try:
        result = plan(Listed(lists), gamma=1, use_table=True)
    except UsageError:
        assert best[0] == -np.inf
    else:
        assert result.values == pytest.approx(best, abs=1e-6)
        assert totals(result.actions) == pytest.approx(best, abs=1e-6)


def test_a_table_that_is_not_the_whole_truth_is_refused():
    class Cheat(Listed):
        def step(self, action):
            return 0, 5.0, True, False, {}

    for env, cause in [
        (TransformReward(world(), lambda reward: -reward), "wrapper TransformReward"),
        (gymnasium.make("Taxi-v4", fickle_passenger=True), "passenger"),
        (Cheat([[[(1, 0, 1, True)]]]), "action 0 in state 0 led to state 0 with reward 5"),
    ]:
        with pytest.raises(UsageError, match=cause):
            tabular.value_iteration(env)
        assert tabular.value_iteration(env, use_table=True).converged


def test_the_policy_gradient_theorem():
    """∇J = Σ η(s) Σ Q(s, a) ∇π(a | s), against finite differences of the exact value."""
    for env, gamma in [(world(slip=0.2), 0.9), (world("Corner", size=3), 1)]:
        table, starts = env.unwrapped.P, env.unwrapped.initial_state_distrib
        theta = np.random.default_rng(0).normal(size=(len(table), 4))

        def policy_of(theta):
            return np.exp(theta) / np.exp(theta).sum(axis=1, keepdims=True)

        policy = policy_of(theta)
        values = tabular.evaluate_policy(env, policy, gamma=gamma)
        q, moves = np.zeros_like(theta), np.zeros((len(table), len(table)))
        for state, action in np.ndindex(theta.shape):
            for chance, after, reward, terminated in table[state][action]:
                q[state, action] += chance * (reward + gamma * values[after] * (not terminated))
                moves[state, after] += policy[state, action] * chance * (not terminated)
        visits = np.linalg.solve(np.eye(len(table)) - gamma * moves.T, starts)
        slopes = policy[:, :, None] * (np.eye(4) - policy[:, None, :])  # ∂π(a | s) / ∂θ(s, b)
        gradient = np.einsum("s,sa,sab->sb", visits, q, slopes)

        for index in np.ndindex(theta.shape):
            nudge = np.zeros_like(theta)
            nudge[index] = 1e-5
            up, down = (
                starts @ tabular.evaluate_policy(env, policy_of(theta + side), gamma=gamma)
                for side in (nudge, -nudge)
            )
            assert gradient[index] == pytest.approx((up - down) / 2e-5, abs=1e-7)
        assert abs(gradient).max() > 0.01
