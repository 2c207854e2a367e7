import io

import pytest
from django.core.management import call_command

from runs.models import Participant, Portal
from runs.portal import admission
from tests import making
from tests.privacy.markers import found_in, plant
from tests.runs.portal.taking import online_run
from tests.tomlab.backups.filling import study_file
from tomlab.backups.study_files import import_study

TICKET = admission.Ticket("panel", "made-up-panel-id")


@pytest.fixture(params=["page", "API", "command"])
def download(request, study, lead, client_of, tmp_path):
    portal = online_run(making.small_test(study), access="panel")
    admission.enter(portal, TICKET, portal.consents.first())

    def file(with_panel_ids):
        if request.param == "command":
            options = ["--with-panel-ids"] if with_panel_ids else []
            call_command("export_study", *options, study=study.slug, output=tmp_path / "file")
            return (tmp_path / "file").read_bytes()
        start = study.url if request.param == "page" else f"/api/v1/studies/{study.slug}/"
        reply = client_of(lead).get(f"{start}file/", {"panel_ids": "yes"} if with_panel_ids else {})
        return b"".join(reply.streaming_content)

    return file


@pytest.mark.parametrize("is_asked", [False, True])
def test_a_panel_id_can_be_read_or_matched_in_a_study_file_only_on_request(download, is_asked, by):
    content = download(with_panel_ids=is_asked)
    assert bool(found_in(content, {"id": TICKET.value})) == is_asked
    copy, _ = import_study(io.BytesIO(content), "file", name="Copy", by=by)
    portal = Portal.objects.get(run__test__study=copy)
    participant = Participant.objects.get(portal=portal)
    assert admission.holder_of(portal, TICKET) == (participant if is_asked else None)


def test_a_study_file_lacks_the_panel_ids_and_nothing_else(study, by):
    markers = plant(study, by=by).markers
    lacking = set(markers) - found_in(study_file(study), markers)
    assert lacking == {"online: panel id", "online: panel session"}
