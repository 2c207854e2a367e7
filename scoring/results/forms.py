from typing import Any

from django import forms

from runs.models import Question, Test
from scoring.results.totals import sittings_of


class ExclusionForm(forms.Form):
    target = forms.ChoiceField(label="What to leave out")
    reason = forms.CharField(max_length=1000, help_text="Shown with the results.")

    def __init__(self, test: Test, data: Any = None) -> None:
        super().__init__(data)
        questions = Question.objects.filter(story__test=test).select_related("story")
        in_order = questions.order_by("story__position", "position")
        self.fields["target"].choices = [  # type: ignore[attr-defined]
            ("", "Choose…"),
            ("A story", [(f"story:{s.pk}", f"Story {s.code}") for s in test.stories.all()]),
            (
                "A sitting",
                [
                    (f"sitting:{s.pk}", f"{s.run}: {s.label} ({s.language})")
                    for s in sittings_of(test)
                ],
            ),
            (
                "A question",
                [
                    (f"question:{q.pk}", f"Story {q.story.code}, question {q.code}")
                    for q in in_order
                ],
            ),
        ]

    def chosen(self) -> tuple[str, int]:
        kind, pk = self.cleaned_data["target"].split(":")
        return kind, int(pk)
