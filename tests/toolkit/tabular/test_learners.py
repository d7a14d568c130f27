import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.wrappers import TimeLimit, TransformObservation, TransformReward

from tests.toy_envs import Listed
from toolkit import UsageError, tabular
from toolkit.tabular.estimates import AGENT, Behaviour, Estimates, Method
from toolkit.tabular.updates import learn

TD_CONTROL = ["sarsa", "expected-sarsa", "q-learning", "double-q"]
CONTROL = [*TD_CONTROL, "monte-carlo", "reinforce", "actor-critic"]
PREDICTION = ["td-prediction", "monte-carlo-prediction"]
TEXTBOOK = {"exploration_initial_eps": 0.1, "exploration_final_eps": 0.1, "learning_rate_decay": 0}
either_driver = pytest.mark.parametrize("use_table", [True, False])


def world(name="", **options):
    return gymnasium.make(f"custom_envs:rlcade/{name}GridWorld-v0", **options)


def one_step(method, behaviour="EPSILON_GREEDY", exploration=0.0, ending=(False, False)):
    """Action 0 of state 0 pays 1 and leads to state 1, with α 0.5 and γ 0.9."""
    known, agents = Estimates.blank(2, 2), np.zeros(1, AGENT)
    known.q[:] = known.twins[:] = [[2, 0], [4, 8]]
    known.values[:], known.policy[:] = [2, 6], 0.5
    fields = ["method", "behaviour", "exploration", "alpha", "policy_alpha", "gamma", "weight"]
    agents[fields] = Method[method], Behaviour[behaviour], exploration, 0.5, 0.1, 0.9, 1
    learn(agents[0], known, 1.0, 1, *ending)
    return known, agents[0]


def test_each_rule_by_hand():
    def moved(old, target):
        return pytest.approx(old + 0.5 * (1 + 0.9 * target - old))

    assert one_step("Q_LEARNING", exploration=1)[0].q[0, 0] == moved(2, 8)
    assert one_step("EXPECTED_SARSA", exploration=0.5)[0].q[0, 0] == moved(2, 0.25 * 4 + 0.75 * 8)
    assert one_step("EXPECTED_SARSA", "SOFTMAX", 4 / np.log(3))[0].q[0, 0] == moved(2, 7)
    known, agent = one_step("SARSA", exploration=1)
    assert known.q[0, 0] == moved(2, [4, 8][agent["action"]])
    assert sorted(one_step("DOUBLE_Q")[0].twins[:, 0, 0]) == [2, moved(2, 8)]
    assert one_step("TD_ZERO", "FIXED")[0].values[0] == moved(2, 6)
    for method in ["ACTOR_CRITIC", "REINFORCE"]:
        known, _ = one_step(method, "PREFERENCES", ending=(False, True))
        assert known.values[0] == moved(2, 6)
        assert known.preferences[0] == pytest.approx(0.1 * 4.4 * np.array([0.5, -0.5]))
    assert one_step("Q_LEARNING", ending=(True, False))[0].q[0, 0] == moved(2, 0)


@pytest.mark.parametrize(("visits", "value"), [("first", 3), ("every", 2)])
def test_first_and_every_visit(visits, value):
    """One observation, seen three times in an episode that pays 1 a step."""
    chain = Listed([[[(1, 1, 1, False)]], [[(1, 2, 1, False)]], [[(1, 0, 1, True)]]])
    env = TransformObservation(chain, lambda _: 0, spaces.Discrete(1))
    learner = tabular.learn(env, "monte-carlo-prediction", 30, gamma=1, visits=visits)
    assert learner.agent().values[0] == pytest.approx(value)


@pytest.mark.parametrize("algo", PREDICTION)
def test_prediction_reaches_the_exact_values(algo):
    env = world("Corner", size=4)
    values = tabular.learn(env, algo, 3_000_000, gamma=1).agent().values
    assert values == pytest.approx(tabular.evaluate_policy(env, gamma=1), abs=0.5)


@either_driver
@pytest.mark.parametrize("algo", CONTROL)
def test_control_finds_the_best_policy(algo, use_table):
    env = world("Corner", size=3)
    learner = tabular.learn(env, algo, 15_000, gamma=0.9, use_table=use_table)
    assert (learner.table is not None) == use_table
    values = tabular.evaluate_policy(env, learner.agent().actions, gamma=0.9)
    assert values == pytest.approx(tabular.value_iteration(env, gamma=0.9).values)


@either_driver
@pytest.mark.parametrize("algo", CONTROL + PREDICTION)
def test_a_time_limit_is_not_a_terminal_state(algo, use_table):
    env = TimeLimit(Listed([[[(1, 0, 1, False)]]]), 2)
    learner = tabular.learn(env, algo, 2000, gamma=0.8, learning_rate=0.3, use_table=use_table)
    assert learner.agent().values[0] == pytest.approx(5)
    assert set(learner.episodes[["score", "length", "truncated"]].tolist()) == {(2, 2, 1)}


def test_monte_carlo_learns_in_an_episode_that_never_ends():
    env = Listed([[[(1, 0, 1, False)]]])
    learner = tabular.learn(
        env, "monte-carlo-prediction", 200_000, gamma=0.8, visits="every", use_table=True
    )
    assert learner.agent().values[0] == pytest.approx(5, abs=0.01)


def test_example_6_6_cliff_walking():
    env = gymnasium.make("CliffWalking-v1")
    sarsa, q_learning = (
        tabular.learn(env, algo, 30_000, gamma=1, learning_rate=0.5, **TEXTBOOK)
        for algo in ["sarsa", "q-learning"]
    )
    state, path = 36, []
    while state != 47 and len(path) < 50:
        path.append(state := env.unwrapped.P[state][q_learning.agent().actions[state]][0][1])
    assert path == [*range(24, 36), 47]  # 13 steps along the edge
    assert sarsa.episodes["score"][100:].mean() > q_learning.episodes["score"][100:].mean() + 10


def test_example_6_7_double_q_removes_the_maximisation_bias():
    """From A, left leads to B, whose ten actions each pay -0.1 on average. Right pays 0."""
    noise = np.random.default_rng(0).normal(size=100)
    gamble = [(0.005, 0, reward - 0.1, True) for reward in [*noise, *-noise]]
    env = Listed([[[(1, 1, 0, False)], [(1, 0, 0, True)]], [gamble] * 10])
    lefts = {}
    for algo in ["q-learning", "double-q"]:
        settings = TEXTBOOK | {"gamma": 1, "learning_rate": 0.1, "use_table": True}
        runs = [tabular.learn(env, algo, 200, seed=seed, **settings) for seed in range(200)]
        lefts[algo] = np.mean([run.episodes["length"][20:60] == 2 for run in runs])
    assert lefts["q-learning"] > 0.7
    assert lefts["double-q"] < 0.35


@pytest.mark.parametrize("exploration", ["epsilon-greedy", "softmax"])
def test_ties_are_broken_at_random(exploration):
    env = Listed([[[(1, 0, 0, True)], [(1, 1, 0, False)]], [[(1, 0, 0, True)]]])
    greedy = {"exploration_initial_eps": 0, "exploration_final_eps": 0, "exploration": exploration}
    lengths = tabular.learn(env, "q-learning", 6000, use_table=True, **greedy).episodes["length"]
    assert lengths.mean() == pytest.approx(1.5, abs=0.03)


def test_the_real_env_wins_over_its_table():
    doubled = TransformReward(world(layout="S.G"), lambda reward: 2 * reward)
    assert tabular.learn(doubled, "q-learning", 2000, gamma=0.9).agent().values[0] == pytest.approx(
        1.8
    )

    class Bonus(type(gymnasium.make("FrozenLake-v1").unwrapped)):
        def step(self, action):
            state, reward, *rest = super().step(action)
            return state, 10 * reward, *rest

    lake = Bonus(desc=["SG"], is_slippery=False)
    assert tabular.learn(lake, "q-learning", 1000).agent().values[0] == pytest.approx(10)
    fickle = gymnasium.make("Taxi-v4", fickle_passenger=True)
    assert tabular.learn(fickle, "sarsa", 1).table is None
    assert tabular.learn(gymnasium.make("Taxi-v4"), "sarsa", 1).table is not None


@either_driver
@pytest.mark.parametrize("algo", CONTROL + PREDICTION)
def test_an_illegal_action_is_never_played_or_counted(algo, use_table):
    env = Listed([[[(1, 1, 0, False)]] * 2, [[(1, 0, -1, True)]]])
    agent = tabular.learn(env, algo, 4000, gamma=1, learning_rate=0.3, use_table=use_table).agent()
    assert agent.values == pytest.approx([-1, -1], abs=0.01)
    assert agent.q_values[1, 1] == -np.inf


def test_blackjack_is_learned_by_playing_it():
    agent = tabular.learn(
        gymnasium.make("Blackjack-v1"), "monte-carlo", 40_000, learning_rate=None
    ).agent()
    assert [agent.predict((total, 10, 0))[0] for total in (9, 20)] == [1, 0]
    with pytest.raises(UsageError, match="is not in Tuple"):
        agent.predict((40, 10, 0))


@pytest.mark.parametrize(
    ("space", "seen"),
    [
        (spaces.Discrete(3, start=-1), lambda state: state - 1),
        (spaces.MultiDiscrete([2, 2]), lambda state: np.array(divmod(state, 2))),
        (spaces.Box(5, 7, (1, 1), int), lambda state: np.array([[state + 5]])),
        (spaces.Dict(a=spaces.Discrete(3), b=spaces.MultiBinary(1)), lambda s: {"a": s, "b": [1]}),
    ],
)
def test_any_finite_observations_will_do(space, seen):
    env = TransformObservation(world(layout="S.G"), seen, space)
    assert tabular.learn(env, "q-learning", 1000).agent().predict(seen(1))[0] == 1


def test_a_long_run_thins_its_episodes_and_keeps_their_numbers():
    env = Listed([[[(1, 0, 1, True)]]])
    episodes = tabular.learn(env, "q-learning", 300_000, use_table=True).episodes
    assert episodes["episode"].tolist() == [*range(1, 100_001), *range(100_100, 300_001, 100)]
    assert (episodes["step"] == episodes["episode"]).all()
