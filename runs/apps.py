from django.apps import AppConfig

from tomlab.labs.navigation import Section


class RunsConfig(AppConfig):
    name = "runs"
    job_handlers = {
        "upload": "runs.uploads.uploads.store_upload",
        "erase": "runs.erasure.finish_erasure",
        "collect": "runs.llm.collection.collect",
        "trial": "runs.llm.trials.try_out",
    }
    upkeep = ["runs.portal.answers.expire_all_idle", "runs.uploads.uploads.discard_old_drafts"]
    sections = [
        Section(10, "Tests", "tests", "runs.definitions.readiness.standing"),
        Section(20, "Responses", "runs", "runs.overview.standing"),
    ]
    study_rules = ["runs.study_rules"]
