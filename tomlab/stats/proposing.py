"""Propose a test from the assumption checks, by the rule of Holl-Etten et al., and say why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tomlab.stats.anova import Anova
from tomlab.stats.apa import listed, p_phrase
from tomlab.stats.assumptions import MOST_FOR_SHAPIRO_WILK, levene, shapiro_wilk
from tomlab.stats.descriptives import is_constant
from tomlab.stats.undefined import Undefined

ALPHA = 0.05

TEST_NAMES = {
    "two_way_anova": "Two-way ANOVA",
    "one_way_anova": "One-way ANOVA",
    "welch_anova": "Welch's ANOVA with Games-Howell comparisons",
    "kruskal_wallis": "Kruskal-Wallis test",
    "student_t": "Student's t test",
    "welch_t": "Welch's t test",
    "paired_t": "Paired t test",
    "one_case_t": "One-case t test",
    "wilcoxon": "Wilcoxon signed-rank test",
    "mann_whitney": "Mann-Whitney test",
    "kolmogorov_smirnov": "Kolmogorov-Smirnov test",
}


@dataclass(frozen=True)
class Proposal:
    """`test` is a key of TEST_NAMES, or "" when no test fits."""

    test: str
    reason: str

    @property
    def name(self) -> str:
        return TEST_NAMES.get(self.test, "No test")


def propose_test(
    groups: Mapping[str, list[float]], *, crossed: bool = False, paired: bool = False
) -> Proposal:
    """Normal with equal variances: ANOVA or t. Unequal variances: Welch. Not normal: ranks.

    `crossed` says that the groups are all combinations of two factors, and `paired` that a rank
    test may match their values.
    """
    if len(groups) < 2:
        return Proposal("", "There is only one group, so there is nothing to compare.")
    singles = [name for name, sample in groups.items() if len(sample) == 1]
    if all(map(is_constant, groups.values())):
        return Proposal(
            "",
            "No group's values vary, so there is no chance variation to test against. Report the "
            "values themselves.",
        )
    if singles:
        return Proposal(
            "one_case_t",
            f"There is a single observation for {listed(singles)}, so the question is whether it "
            "could be one of another group's.",
        )
    if doubt := _doubt_about_normality(groups):
        test = "wilcoxon" if paired else "mann_whitney"
        return Proposal(test, f"{doubt} A rank test does not need normal values.")
    return _parametric(groups, crossed)


def propose_paired_test(differences: Mapping[str, list[float]]) -> Proposal:
    """For matched values, from the differences within the pairs of each two groups."""
    if doubt := _doubt_about_normality(differences):
        return Proposal(
            "wilcoxon", f"The values are paired. {doubt} A rank test does not need normal values."
        )
    return Proposal(
        "paired_t",
        "The values are paired, and Shapiro-Wilk finds no departure from normality in their "
        "differences.",
    )


def _parametric(groups: Mapping[str, list[float]], crossed: bool) -> Proposal:
    normal = "Shapiro-Wilk finds no departure from normality"
    if any(len(sample) > MOST_FOR_SHAPIRO_WILK for sample in groups.values()):
        normal += f" (it is not needed for groups of over {MOST_FOR_SHAPIRO_WILK:,})"
    variances, two = levene(groups.values()), len(groups) == 2
    if isinstance(variances, Anova) and variances.p >= ALPHA:
        return Proposal(
            "student_t" if two else "two_way_anova" if crossed else "one_way_anova",
            f"{normal}, and Levene's test no difference in variances ({p_phrase(variances.p)}).",
        )
    finding = (
        "the variances cannot be shown to be equal"
        if isinstance(variances, Undefined)
        else f"the variances differ (Levene's test, {p_phrase(variances.p)})"
    )
    return Proposal("welch_t" if two else "welch_anova", f"{normal}, but {finding}.")


def _doubt_about_normality(samples: Mapping[str, Sequence[float]]) -> str:
    if small := [name for name, sample in samples.items() if len(sample) < 3]:
        return f"There are too few values in {listed(small)} to check normality."
    if flat := [name for name, sample in samples.items() if is_constant(list(sample))]:
        return f"All values in {listed(flat)} are the same, which no normal distribution gives."
    checks = {name: shapiro_wilk(sample) for name, sample in samples.items()}
    failed = [
        f"{name} ({p_phrase(check.p)})"
        for name, check in checks.items()
        if not isinstance(check, Undefined) and check.p < ALPHA
    ]
    return f"Shapiro-Wilk finds a departure from normality in {listed(failed)}." if failed else ""
