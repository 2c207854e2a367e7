import pytest

from scoring.results.figures import Chart
from tomlab.core import figures


@pytest.fixture
def quick_figures(monkeypatch):
    """Drawing takes most of a report's time, and has tests of its own."""
    blank = figures.Drawing(lambda figure: figure.subplots().axis("off"), (1, 1))
    monkeypatch.setattr(Chart, "file", lambda chart, format: blank.file(format))
