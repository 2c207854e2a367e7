import os

import pytest

from runs.definitions.library import library_test
from runs.definitions.tests import create_test
from runs.llm.grids import GridPlan, Target, start_grid
from runs.llm.settings import CallSettings
from tomlab.jobs.leases import work
from tomlab.labs.audit import COMMAND


@pytest.fixture(autouse=True, scope="session")
def _only_when_asked():
    if not os.environ.get("TOMLAB_REAL_MODELS"):
        pytest.skip("real models need torch and downloads: run .ci/real-models")


@pytest.fixture
def collect(transactional_db, study):
    """Give a library test, or its first stories, to a model. Return the run when it stops."""

    def collected(name, model, connection, stories=None, repetitions=1, **settings):
        outline = library_test(name)
        outline = outline.model_copy(update={"stories": outline.stories[:stories]})
        test = create_test(study=study, outline=outline, by=COMMAND)
        targets = [Target(model, connection)]
        plan = GridPlan(
            test, targets, ["en"], repetitions=repetitions, settings=CallSettings(**settings)
        )
        (run,) = start_grid(plan, by=COMMAND)
        assert work(run.job_id)
        run.job.refresh_from_db()
        return run

    return collected
