import pytest

from tomlab.trails.engine.parameters import ParameterError, Parameters, make_parameters


def test_the_paper_preset_is_the_papers_protocol():
    p = make_parameters("paper")
    assert (p.warm_up_games, p.self_play_games, p.runs, p.games_per_run) == (500, 30_000, 20, 250)
    assert (p.boards, p.strategies) == (("1", "2", "3"), ("raw", "max", "lookahead"))
    assert [p.board(index)[0] for index in range(3)] == ["wgbgp", "wbgpb", "bpggp"]


def test_values_may_be_typed_as_text():
    typed = {"runs": " 7 ", "gamma": "5e-1", "keep_memory": "No", "strategies": "1-Lookahead, raw"}
    p = make_parameters("quick", {**typed, "boards": "2, WWWWW / b b b b b/ggggg/ppppp/wbgpw"})
    assert (p.runs, p.gamma, p.keep_memory, p.strategies) == (7, 0.5, False, ("raw", "lookahead"))
    assert p.boards == ("2", "wwwww/bbbbb/ggggg/ppppp/wbgpw")
    assert Parameters(**p.as_json()) == p


def test_random_boards_follow_the_seed_and_differ_from_each_other():
    one, same, other = (Parameters(seed=s, boards=("random", "random")) for s in (1, 1, 2))
    assert one.board(0) == same.board(0)
    assert len({one.board(0), one.board(1), other.board(0)}) == 3


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("boards", "4", '"4" is not a board'),
        ("boards", "1,wwwww/bbbbb", "Board 2 of 2: It has 2 rows and needs 5"),
        ("boards", "wwwww/bbbbb/ggxgg/ppppp/wwwww", 'Row 3 has "x"'),
        ("boards", "wwwww/bbbb/ggggg/ppppp/wwwww", "Row 2 has 4 tiles"),
        ("boards", "1,1", "twice"),
        ("boards", "", "from 1 to 6 boards"),
        ("runs", 0, "whole number from 1 to 200"),
        ("runs", 2.5, "whole number"),
        ("runs", True, "whole number"),
        ("seed", -1, "from 0"),
        ("gamma", "nan", "number from 0 to 1"),
        ("gamma", "0,9", 'not "0,9"'),
        ("gamma", None, "number"),
        ("strategies", "best", "not one of raw, max, lookahead"),
        ("strategies", [], "at least one"),
        ("keep_memory", "maybe", "not one of yes, no"),
        ("learning_starts", 10_001, "never start"),
        ("gama", 1, "Did you mean gamma?"),
    ],
)
def test_a_bad_value_is_named_with_what_to_give_instead(name, value, message):
    with pytest.raises(ParameterError) as raised:
        make_parameters("paper", {name: value})
    assert list(raised.value.problems) == [name]
    assert message in raised.value.problems[name]


def test_an_experiment_too_large_to_keep_is_refused():
    with pytest.raises(ParameterError, match="36,091,500 games"):
        Parameters(runs=200, games_per_run=10_000)
