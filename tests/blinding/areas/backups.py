from tests.blinding.world import ADMIN, LEAD, SIGNED_IN, UNBLINDED
from tomlab.backups.transfers import IMPORT
from tomlab.jobs.control import start_job

ROUTES = {
    "backups": ADMIN,
    "download-backup": ADMIN,
    "delete-backup": ADMIN,
    "site-log": ADMIN,
    "api-backups": ADMIN,
    "api-backup": ADMIN,
    "import-study": SIGNED_IN,
    "api-study-imports": SIGNED_IN,
    "transfer": SIGNED_IN,
    "api-transfer": SIGNED_IN,
    "export-study": UNBLINDED,
    "api-study-file": UNBLINDED,
    "archive-study": LEAD,
    "unarchive-study": LEAD,
    "delete-study": LEAD,
    "api-study-archive": LEAD,
    "api-study-deletion": LEAD,
    "api-log-file": LEAD,
}


def furnish(world):
    arguments = {"via": "page", "file": "none", "filename": "pilot.tomlab-study", "name": ""}
    job = start_job(study=None, kind=IMPORT, arguments=arguments, by=world.by)
    # No real one: an administrator may download it, and it holds every marker.
    world.arguments.update(transfer=job.pk, backup="none.tomlab-backup")
