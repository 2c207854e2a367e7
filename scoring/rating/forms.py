from collections import defaultdict
from typing import Any

from django import forms
from django.db.models import Count

from runs.models import Question, Run, Test
from scoring.rating.stacking import Pick, awaiting_a_round, question_label
from tomlab.labs.models import Membership, Study, User


def raters_of(study: Study) -> list[User]:
    members = Membership.objects.current().filter(study=study, is_rater=True)
    return [member.user for member in members.select_related("user").order_by("is_lead", "pk")]


class RoundForm(forms.Form):
    """Besides these fields, each test with waiting responses has its runs, kinds and questions."""

    raters = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one rater."},
    )
    percent_twice = forms.IntegerField(
        label="Share rated twice, in percent",
        min_value=0,
        max_value=100,
        initial=100,
        help_text="Kappa rests on these cards. The others get one rater.",
    )
    merge_identical = forms.BooleanField(
        label="Rate identical cards once",
        required=False,
        initial=True,
        help_text="The score then applies to each of the responses behind the card.",
    )

    def __init__(self, study: Study, data: Any = None) -> None:
        super().__init__(data)
        self.team = raters_of(study)
        people = [(str(user.pk), str(user)) for user in self.team]
        self.fields["raters"].choices = people  # type: ignore[attr-defined]
        self.fields["raters"].initial = [pk for pk, _ in people[:2]]
        self.runs: dict[Test, list[Run]] = defaultdict(list)
        waiting = awaiting_a_round().filter(sitting__run__test__study=study)
        self._counts = dict(waiting.values_list("sitting__run").annotate(Count("pk")))
        for run in Run.objects.filter(pk__in=self._counts).select_related("test", "source"):
            self.runs[run.test].append(run)
        questions = Question.objects.filter(story__test__study=study).select_related("story")
        in_order = list(questions.order_by("story__position", "position"))
        for test in self.runs:
            self._add_test(test, [q for q in in_order if q.story.test_id == test.pk])

    def _add_test(self, test: Test, questions: list[Question]) -> None:
        runs = {str(run.pk): f"{run} ({self._counts[run.pk]:,})" for run in self.runs[test]}
        kinds = {q.story.kind or "-": q.story.kind.capitalize() or "No kind" for q in questions}
        labels = {question_label(q): q.role.capitalize() or q.code for q in questions}
        for name, label, choices in (
            ("runs", "Runs (responses waiting)", runs),
            ("kinds", "Story kinds", kinds),
            ("questions", "Questions", labels),
        ):
            if name == "runs" or len(choices) > 1:
                self.fields[f"{name}-{test.pk}"] = forms.MultipleChoiceField(
                    label=label,
                    choices=list(choices.items()),
                    initial=list(choices),
                    required=False,
                    widget=forms.CheckboxSelectMultiple,
                )

    def fields_by_test(self) -> list[tuple[Test, list[forms.BoundField]]]:
        return [(test, [f for f in self if f.name.endswith(f"-{test.pk}")]) for test in self.runs]

    def picks(self) -> list[Pick]:
        """What is ticked: at first, everything."""
        if not self.is_bound:
            return [Pick(test, runs) for test, runs in self.runs.items()]
        picks = []
        for test, runs in self.runs.items():
            chosen = [r for r in runs if str(r.pk) in self.cleaned_data.get(f"runs-{test.pk}", ())]
            kinds = self.cleaned_data.get(f"kinds-{test.pk}")
            kinds = kinds and ["" if kind == "-" else kind for kind in kinds]
            if chosen:
                picks.append(
                    Pick(test, chosen, kinds, self.cleaned_data.get(f"questions-{test.pk}"))
                )
        return picks

    def chosen_raters(self) -> list[User]:
        return [user for user in self.team if str(user.pk) in self.cleaned_data["raters"]]
