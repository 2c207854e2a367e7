"""No page, download or API view asks the database more often because there is more data."""

from collections import Counter

from django.apps import apps

from tests.blinding.growing import Growing
from tests.blinding.visiting import tour, visit

# Every other table must grow between the two visits, so that a new one is not forgotten.
_NOT_GROWN = """
    Adoption Attempt AuditedAnswer Consent ContentType DraftTables Generation Group Guess
    Highlighting ImportedTotal Instrument Look MarkerList Matching Permission Portal Printout
    Receipt Recording Seal Session SplitCheck Test Threshold Trial
"""
# The home page asks each of the user's studies what waits there, and a batch of data adds one.
_MAY_GROW = {"home": 6}


def _sizes():
    return {model.__name__: model._base_manager.count() for model in apps.get_models()}


def test_no_query_count_grows_with_the_data(shared_world, draw_only):
    draw_only()  # figures are drawn from plain data
    growing = Growing.of(shared_world)
    visitors = growing.visitors()
    before = [(who, made) for who, made in tour(visitors) if made.reply.status_code in (200, 302)]
    assert len({made.route for _, made in before}) > 150
    sizes = _sizes()
    growing.grow()
    assert {name for name, size in _sizes().items() if size <= sizes[name]} <= {*_NOT_GROWN.split()}
    grown = {}
    for who, small in before:
        large = visit(visitors[who][0], small.url)
        assert large.reply.status_code == small.reply.status_code, small.url
        if len(large.queries) > len(small.queries) + _MAY_GROW.get(small.route, 0):
            grown[f"{who}: {small.url}"] = _tables(large) - _tables(small)
    assert not grown, "\n".join(f"{url}: {dict(more)}" for url, more in grown.items())


def _tables(made):
    return Counter(sql.partition(" FROM ")[2].split(" ")[0] for sql in made.queries)
