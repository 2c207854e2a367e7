import pytest
from django import forms
from django.template import engines


class Options(forms.Form):
    size = forms.IntegerField(initial="8")
    switch = forms.BooleanField(required=False)


@pytest.mark.parametrize(
    ("form", "is_open"),
    [
        (Options(), False),
        (Options({"size": "8"}), False),
        (Options({"size": "9"}), True),
        (Options({"size": "many"}), True),
        (Options(initial={"switch": True}), True),
    ],
)
def test_a_fold_hides_only_options_that_have_their_defaults(form, is_open):
    template = engines["django"].from_string('{% fold "More" form.size form.switch form.absent %}')
    html = template.render({"form": form})
    assert ("<details open>" in html, html.count("<input")) == (is_open, 2)
