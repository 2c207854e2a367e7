import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tomlab import stats
from tomlab.stats.agreement import (
    bootstrap_kappa,
    cohen_kappa,
    count_table,
    fleiss_kappa,
    gwet_ac1,
    icc_2_1,
    krippendorff_alpha,
    multirater_ac1,
    multirater_pabak,
    pabak,
)

TABLES = st.integers(2, 4).flatmap(
    lambda size: st.lists(
        st.lists(st.sampled_from([0, 0, 1, 2, 30]), min_size=size, max_size=size),
        min_size=size,
        max_size=size,
    )
)


def figures(kappa):
    return [kappa.value, kappa.se, kappa.n, kappa.agreement]


def test_kappa_of_a_table_worked_by_hand():
    # Agreement .7, chance .5 x .6 + .5 x .4 = .5.
    kappa = cohen_kappa([[20, 5], [10, 15]])
    assert (kappa.value, kappa.agreement, kappa.n) == pytest.approx((0.4, 0.7, 50))


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ([[0, 0], [0, 0]], "No answer"),
        ([], "No answer"),
        ([[0, 0], [0, 9]], "Every rating is the same"),
    ],
)
def test_an_undefined_kappa_says_why(table, reason):
    kappa = cohen_kappa(table)
    assert (kappa.value, kappa.low, kappa.high) == (None, None, None)
    assert reason in kappa.undefined


def test_one_constant_rater_gives_a_kappa_of_zero():
    assert cohen_kappa([[0, 0], [3, 9]]).value == pytest.approx(0)


def test_a_table_that_is_not_square_is_a_programming_error():
    with pytest.raises(ValueError, match="square"):
        cohen_kappa([[1, 2, 3], [4, 5, 6]])


@given(TABLES, st.sampled_from(["none", "linear", "quadratic"]))
def test_kappa_does_not_depend_on_who_is_first(table, weights):
    swapped = cohen_kappa(list(zip(*table, strict=True)), weights=weights)
    assert figures(cohen_kappa(table, weights=weights)) == pytest.approx(figures(swapped), abs=1e-9)


@given(TABLES)
def test_two_raters_get_the_same_from_the_table_as_from_their_ratings(table):
    size = len(table)
    ratings = {(i, j): n for i, row in enumerate(table) for j, n in enumerate(row) if n}
    ac1 = multirater_ac1(ratings, categories=size)
    adjusted = multirater_pabak(ratings, categories=size)
    assert figures(gwet_ac1(table)) == pytest.approx(figures(ac1), abs=1e-9)
    assert figures(pabak(table)) == pytest.approx(figures(adjusted), abs=1e-9)


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2.5, None])] * 3), max_size=6))
def test_any_ratings_give_a_coefficient_or_a_reason(ratings):
    for result in (
        fleiss_kappa(ratings),
        krippendorff_alpha(ratings, level="ordinal"),
        icc_2_1(ratings),
    ):
        assert bool(result.undefined) if result.value is None else result.value <= 1 + 1e-9


def cards(count, repeats):
    """Cards on which one pair of ratings is repeated, so that its answers are not independent."""
    draw = random.Random(3)
    pairs = draw.choices([(0, 0), (0, 1), (1, 0), (1, 1)], [4, 1, 1, 4], k=count)
    return [count_table([pair] * repeats, [0, 1]) for pair in pairs]


def summed(tables):
    return [[sum(table[i][j] for table in tables) for j in (0, 1)] for i in (0, 1)]


def test_the_bootstrap_counts_cards_not_their_answers():
    by_card, by_answer = cohen_kappa(summed(cards(300, 1))), cohen_kappa(summed(cards(300, 9)))
    result = bootstrap_kappa(cards(300, 9))
    assert result.value == pytest.approx(by_card.value)
    assert (result.low, result.high) == pytest.approx((by_card.low, by_card.high), abs=0.01)
    assert result.se == pytest.approx(3 * by_answer.se, rel=0.06)


def test_the_bootstrap_depends_on_the_seed_but_not_on_the_order():
    tables = cards(40, 2)
    assert bootstrap_kappa(tables) == bootstrap_kappa(reversed(tables))
    assert bootstrap_kappa(tables) != bootstrap_kappa(tables, seed=1)


@pytest.mark.parametrize("tables", [[[[5, 1], [1, 5]]], [[[1, 1], [0, 0]], [[0, 0], [0, 6]]]])
def test_a_card_or_two_do_not_show_agreement_beyond_chance(tables):
    result = bootstrap_kappa(tables)
    assert result.low < 0 < result.value < result.high


def test_the_docs_name_all_that_is_public_and_their_example_runs(capsys):
    docs = (Path(__file__).parents[3] / "docs/leads/statistics.md").read_text("utf-8")
    section = docs.partition("## From Python")[2].partition("\n## ")[0]
    assert all(f"`{getattr(stats, name).__name__}`" in section for name in stats.__all__)
    exec(section.partition("```python")[2].partition("```")[0], {})
    assert capsys.readouterr().out == "0.5\n"  # (3/4 - 1/2) / (1 - 1/2)


def test_importing_statistics_and_tables_loads_no_heavy_library():
    script = (
        "import sys, tomlab.tables, tomlab.stats\n"
        "print(*{'numpy', 'scipy', 'pandas', 'django'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b""


def test_what_the_live_agreement_page_shows_needs_no_scipy():
    script = (
        "import sys\n"
        "from tomlab.stats import agreement as a, proportions as p\n"
        "good, poor = [[50, 1], [1, 48]], [[30, 15], [5, 40]]\n"
        "a.cohen_kappa(good), a.gwet_ac1(good), a.pabak(good)\n"
        "p.find_drop([good, poor]), p.against_a_half(31, 40)\n"
        "print('scipy' in sys.modules, end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b"False"
