import io

import pytest

from scoring.results.editions import Scope
from scoring.results.exporting import export
from tests.privacy.markers import found_in, plant
from tests.tomlab.keeping.filling import everything_stored
from tomlab.labs.audit import COMMAND


@pytest.fixture
def planted(study, by):
    return plant(study, by=by)


def test_every_marker_is_stored(planted):
    stored = repr(everything_stored()).encode()
    assert found_in(stored, planted.markers) == set(planted.markers)


def test_the_search_looks_inside_packed_files(planted):
    export(Scope(planted.study), "factors", format="xlsx", out=(out := io.BytesIO()), by=COMMAND)
    assert planted.uploaded.markers["uploaded: id"].encode() not in out.getvalue()
    assert found_in(out.getvalue(), planted.markers) == {
        *("uploaded: id", "uploaded: attribute", "bystander: id", "bystander: attribute")
    }
