import pytest

from tomlab.errors import InputError
from tomlab.stats import apa
from tomlab.stats.agreement import Kappa
from tomlab.stats.comparisons import Observation, compare
from tomlab.stats.sentences import comparison_sentences, kappa_text


@pytest.mark.parametrize(
    ("p", "text"),
    [
        (0.0234, "p = .023"),
        (0.00099, "p < .001"),
        (0.001, "p = .001"),
        (0.0496, "p = .0496"),
        (0.04999, "p < .05"),
        (1, "p > .999"),
    ],
)
def test_p_values_follow_apa_style(p, text):
    assert apa.p_phrase(p) == text


def test_numbers_round_as_by_hand():
    assert [apa.number(value) for value in (2.675, 0.125, -0.001)] == ["2.68", "0.13", "0.00"]
    assert (apa.bounded(-0.456), apa.degrees(19.19), apa.degrees(20)) == ("-.46", "19.2", "20")


def test_only_symbols_are_emphasised():
    sentence = "Welch's ANOVA of group b (M = 1.00), F(3, 19.2) = 4.00, p < .001, η² = .61."
    pieces = apa.emphasised(sentence)
    assert [text for text, italic in pieces if italic] == ["M", "F", "p"]
    assert "".join(text for text, _ in pieces) == sentence


def test_a_kappas_interval_is_written_no_wider_than_kappa_can_be():
    assert kappa_text(Kappa(0.9, 0.1, 0.704, 1.096)) == "κ = .90, 95% CI [.70, 1.00]"


def test_a_sentence_gives_direction_means_and_effect_size():
    values = {"people": [7, 8, 9], "model": [1, 2, 3]}
    observations = [Observation(value, (name,)) for name in values for value in values[name]]
    comparison = compare(observations, factors=["source"], outcome="the total")
    assert comparison_sentences(comparison) == [
        "Student's t test showed that the total was significantly lower for model (M = 2.00, "
        "SD = 1.00) than for people (M = 8.00, SD = 1.00), t(4) = -7.35, p = .002, d = -6.00."
    ]
    with pytest.raises(InputError, match="does not apply"):
        comparison_sentences(comparison, "wilcoxon")


def test_a_frozen_interval_without_width_is_not_written():
    assert kappa_text(Kappa(1.0, 0.0, 1.0, 1.0)) == "κ = 1.00"
