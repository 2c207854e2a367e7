import math

import numpy as np
import pytest

from tests.tomlab.trails import plain
from tests.tomlab.trails.plain import HANDS, rest
from tomlab.trails.engine.agents import (
    AcceptingAgent,
    DqnAgent,
    Learner,
    Memory,
    RandomAgent,
    TomAgent,
    first_belief,
    update_belief,
)
from tomlab.trails.engine.boards import PAPER_BOARDS
from tomlab.trails.engine.game import Hand, Outcome, draw_deal, play_game, score_table
from tomlab.trails.engine.network import GOAL, OFFER, encode
from tomlab.trails.engine.parameters import STRATEGIES, Parameters

SCORES = score_table(PAPER_BOARDS["1"], Parameters())
FROZEN = {"epsilon_start": 0, "epsilon_end": 0, "tom_epsilon_start": 0, "tom_epsilon_end": 0}
FROZEN["learning_rate"] = 0
CHIPS = HANDS.index((2, 1, 0, 1))


def learner(**changes):
    return Learner(Parameters(**changes), np.random.default_rng(0))


def lively_learner(**changes):
    """Its choice varies with every input, and it often accepts or withdraws."""
    made = learner(**FROZEN, **changes)
    made.network.flat *= 30
    made.network.output_bias[[HANDS.index(rest(HANDS[CHIPS])), CHIPS]] += 25
    for unit, bit in enumerate(range(OFFER.start, OFFER.stop)):
        made.network.hidden_weights[:, unit] = np.arange(149) == bit
        made.network.output_weights[:, unit] = [
            12 if hand[unit // 2] > unit % 2 else -12 for hand in HANDS
        ]
    return made


def hand(goal=3, layout=10, opponent_goal=None):
    gains = SCORES[layout, goal] - SCORES[layout, goal, CHIPS]
    return Hand(layout, goal, CHIPS, gains, opponent_goal)


def always(action, **changes):
    made = learner(**FROZEN, **changes)
    made.network.output_bias[action] = 1000
    return made


def stored(agent):
    memory = agent.learner.memory
    rows = zip(memory.actions, memory.rewards, memory.goes_on, strict=True)
    return list(rows)[: len(memory)]


def test_replay_stores_copies():
    memory, state, after = Memory(5), encode(1, 2, 3, 4), encode(1, 2, 3, 5)
    memory.store(state, 7, 0, after)
    state[:] = after[:] = 9
    assert memory.states[:, 0].tolist() == [list(encode(1, 2, 3, o)) for o in (4, 5)]


def test_replay_forgets_the_oldest_transition():
    memory = Memory(3)
    for action in range(5):
        memory.store(encode(0, 0, 0, 0), action, 0, None)
    assert (len(memory), sorted(memory.actions)) == (3, [2, 3, 4])


def test_each_transition_after_the_thirtieth_brings_one_step():
    made = learner()
    for _ in range(40):
        made.remember(encode(0, 0, 0, 0), 1, 5, None)
    assert made.optimiser.steps == 10


@pytest.mark.parametrize("make", [DqnAgent, lambda made: TomAgent(made, "max")])
def test_the_target_network_is_copied_every_hundred_actions(make):
    agent = make(learner())
    agent.begin(hand())
    agent.learner.network.flat += 1
    for _ in range(99):
        agent.propose()
    assert not np.array_equal(agent.learner.target.flat, agent.learner.network.flat)
    agent.propose()
    assert np.array_equal(agent.learner.target.flat, agent.learner.network.flat)


@pytest.mark.parametrize(
    ("make", "before", "expected"),
    [
        (DqnAgent, 0, 0.1 + 0.8 * (1 - math.exp(-2)) / 2),
        (DqnAgent, 10**6, 0.1),
        (lambda made: TomAgent(made, "max"), 10**6, 0.05 + 0.05 * (1 - math.exp(-2)) / 2),
    ],
)
def test_exploration_decays_as_the_formula_says(make, before, expected):
    made = learner()
    made.actions_taken = before
    agent = make(made)
    agent.begin(hand())
    explored = [(agent.propose(), agent.explored)[1] for _ in range(2000)]
    assert np.mean(explored) == pytest.approx(expected, rel=0.2)


def test_a_dqn_accepts_only_the_offer_that_it_would_make():
    agent = DqnAgent(always(17))
    agent.begin(hand())
    assert [offer for offer in range(81) if agent.accepts(offer)] == [17]


def test_a_refused_offer_earns_nothing_and_an_accepted_one_its_gain():
    agent = DqnAgent(always(17))
    agent.begin(hand())
    agent.propose(), agent.accepts(5), agent.propose(), agent.finish(350)
    assert stored(agent) == [(17, 0, 1), (17, 350, 0)]
    before, after = agent.learner.memory.states[:, 0].tolist()
    assert (before, after) == (list(encode(10, 3, CHIPS, CHIPS)), list(encode(10, 3, CHIPS, 5)))


@pytest.mark.parametrize(("setting", "expected"), [(False, []), (True, [(17, -200, 0)])])
def test_accepting_is_rewarded_only_on_request(setting, expected):
    agent = DqnAgent(always(17, learn_from_accepting=setting))
    agent.begin(hand())
    agent.accepts(17), agent.finish(-200)
    assert stored(agent) == expected


def test_a_dqn_learns_to_ask_for_everything_from_a_partner_who_accepts_anything():
    agent, rng = DqnAgent(learner(learning_rate=0.01, hidden_units=16)), np.random.default_rng(0)
    gains = [
        play_game(agent, AcceptingAgent(), draw_deal(rng), SCORES, 100).initiator_gain
        for _ in range(3000)
    ]
    assert np.mean(gains[-300:]) > 300 > np.mean(gains[:300])


def test_beliefs_and_the_previous_offer_reset_between_games():
    used, fresh = (TomAgent(lively_learner(), "raw") for _ in range(2))
    used.begin(hand(goal=7))
    used.accepts(80 - used.learner.network.values(encode(10, 5, 80 - CHIPS, 80 - CHIPS)).argmax())
    used.propose(), used.finish(0)
    assert used.belief_in(5) > 1 / 12
    used.begin(hand()), fresh.begin(hand())
    assert used.belief.tolist() == [1 / 12] * 12
    assert used.state.tolist() == encode(10, 3, CHIPS, CHIPS).tolist()
    for offer in range(81):
        used.accepts(offer), fresh.accepts(offer)
        assert used.evidence == fresh.evidence
    assert len(used.learner.memory) == 1


def test_the_inner_dqn_knows_its_own_goal():
    agent = TomAgent(lively_learner(), "lookahead")
    for goal in (3, 8):
        agent.begin(hand(goal))
        agent.accepts(0), agent.propose(), agent.accepts(1)
    seen = agent.learner.memory.states[:, :2, GOAL]
    assert seen.argmax(axis=2).tolist() == [[3, 8], [3, 8]]
    assert (seen.sum(axis=2) == 1).all()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_offer_values_equal_the_papers_formulas_offer_by_offer(strategy):
    agent = TomAgent(lively_learner(), strategy)
    weights, chips, replies = plain.layers(agent.learner.network), HANDS[CHIPS], set()
    for goal in range(12):
        guess = (goal + 5) % 12
        agent.begin(hand(goal, layout=goal))
        agent.belief[guess] = 1
        expected = plain.offer_values(weights, goal, goal, chips, guess, agent.hand.gains, strategy)
        np.testing.assert_allclose(agent.offer_values(), expected, atol=1e-2)
        assert agent.propose() == np.argmax(expected)
        for keep in HANDS:
            reply = plain.greedy(weights, goal, guess, rest(chips), rest(keep))
            replies.add({rest(keep): "accept", rest(chips): "end"}.get(reply, "deny"))
    assert replies == {"accept", "end", "deny"}, "all three formulas must be met"


def test_the_tom_agent_withdraws_unless_some_offer_is_worth_more_than_nothing():
    agent = TomAgent(lively_learner(), "max")
    agent.begin(hand()._replace(gains=np.zeros(81, dtype=int)))
    assert agent.propose() == CHIPS


def test_belief_moves_by_a_tenth_is_floored_and_normalised():
    belief = update_belief(first_belief(), 0b101, Parameters())
    total = 2 * (1 / 12 + 0.1) + 10 * 0.0001
    high, low = (1 / 12 + 0.1) / total, 0.0001 / total
    assert belief.tolist() == pytest.approx([high, low, high, *[low] * 9])


def test_goal_inference_compares_offers_from_the_same_side():
    # Against an exact copy that never explores, the true goal must explain every offer.
    opponent, agent = DqnAgent(lively_learner()), TomAgent(lively_learner(), "raw")
    rng = np.random.default_rng(6)
    games = [play_game(opponent, agent, draw_deal(rng), SCORES, 10) for _ in range(60)]
    heard = [g for g in games if g.outcome != Outcome.WITHDRAWN]
    assert max(len(game.turns) for game in heard) > 2
    for game in heard:
        assert all(turn.evidence >> game.deal.initiator_goal & 1 for turn in game.turns[::2])
    assert np.mean([game.belief for game in heard]) > 1.5 / 12


def test_only_the_informed_agent_is_told_the_goal_and_it_uses_it():
    deal = draw_deal(np.random.default_rng(7))
    told = TomAgent(lively_learner(), "max", is_told_goal=True)
    untold = TomAgent(lively_learner(), "max")
    for agent in (told, untold):
        play_game(DqnAgent(lively_learner()), agent, deal, SCORES, 4)
    assert (told.hand.opponent_goal, untold.hand.opponent_goal) == (deal.initiator_goal, None)
    told.begin(hand(opponent_goal=9))
    weights = plain.layers(told.learner.network)
    expected = plain.offer_values(weights, 10, 3, HANDS[CHIPS], 9, told.hand.gains, "max")
    np.testing.assert_allclose(told.offer_values(), expected)


@pytest.mark.parametrize(("judge", "accepted"), [("network", 0), ("reasoning", 80)])
def test_the_tom_agent_judges_offers_by_its_network_or_by_its_reasoning(judge, accepted):
    # This network gives everything away, so the best offer is to keep all eight chips.
    agent = TomAgent(always(0, tom_accepts_by=judge), "max")
    agent.begin(hand())
    assert [offer for offer in range(81) if agent.accepts(offer)] == [accepted]


def test_the_random_agent_offers_and_accepts_exactly_what_it_gains_by():
    agent = RandomAgent(np.random.default_rng(8))
    agent.begin(hand())
    profitable = {chips for chips in range(81) if SCORES[10, 3, chips] > SCORES[10, 3, CHIPS]}
    assert {agent.propose() for _ in range(2000)} == profitable
    assert {chips for chips in range(81) if agent.accepts(chips)} == profitable
    agent.begin(hand()._replace(gains=np.zeros(81, dtype=int)))
    assert agent.propose() == CHIPS
