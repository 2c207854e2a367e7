"""Leaving one of an experiment's scenarios out."""

import csv
import io

from runs.experiments.revisions import save_modification
from runs.models.experiments import Modification
from scoring.results.dataset import gather
from scoring.scores.key_matching import set_matching
from tests.experiments import LOOKS, answered, small_experiment


def test_a_scenario_is_left_out_in_all_its_versions_later_ones_too(study, lead, by, client_of):
    test, client = small_experiment(study, 2, []), client_of(lead)
    set_matching(test=test, mode="strict", by=by)
    page = f"/studies/pilot/results/{test.pk}/"
    choice = f"scenario:{test.stories.get(code='S2/original/a1').pk}"
    assert f'<option value="{choice}">Scenario S2<' in client.get(f"{page}exclusions/").text
    for _ in range(2):
        client.post(f"{page}exclusions/", {"target": choice, "reason": "Garbled."})
    save_modification(test, Modification(**LOOKS), by=by)
    answered(test, "model", lambda wording, _: wording.options[0])

    dataset = gather(test)
    assert dataset.exclusions == [("Scenario S2", "Garbled.")]
    assert [item.tags["scenario"] for item in dataset.items.values()] == ["S1"] * 8
    total = dataset.sittings[0].totals["total"]
    assert (total.points, total.maximum) == (4, 8)
    scores = client.get(f"{page}scores.csv").getvalue().decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(scores))
    flags = {(row["story_id"][:2], row["excluded"].lower() in ("true", "1")) for row in rows}
    assert flags == {("S1", False), ("S2", True)}

    client.post(f"{page}exclusions/{test.exclusions.get().pk}/lift/")
    assert len(gather(test).items) == 16
