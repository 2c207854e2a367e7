import pytest

from tomlab.core.figures import FORMATS, render_figure
from tomlab.errors import InputError


def draw(figure):
    figure.subplots().plot([1, 3, 2], label=r"$\not math$")
    figure.legend()


@pytest.mark.parametrize("format", FORMATS)
def test_the_same_figure_is_the_same_bytes(format):
    first, second = (render_figure(draw, format=format, size=(2, 2)) for _ in range(2))
    assert first == second
    assert format.encode() in first[:200].lower()


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="svg, png, pdf"):
        render_figure(draw, format="gif")
