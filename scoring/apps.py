from django.apps import AppConfig

from tomlab.labs.navigation import Section


class ScoringConfig(AppConfig):
    name = "scoring"
    job_handlers = {
        "printout": "scoring.report.printouts.make_printout",
        "report": "scoring.report.printouts.make_printout",
        "second look": "scoring.second_look.looks.take_look",
        "machine rater": "scoring.machine_raters.raters.ask_machine_rater",
        "assisted round": "scoring.assistance.procedure.assist",
        "discard snapshot": "scoring.report.frozen_rows.discard_snapshot",
        "count scores": "scoring.rating.imports.finish_counting",
        "deal": "scoring.rating.deals.finish_deal",
        "deal again": "scoring.rating.assignment.finish_dealing_again",
    }
    heavy_jobs = ["printout", "assisted round"]
    upkeep = [
        "scoring.report.printouts.discard_old_printouts",
        "scoring.rating.assistance.wake_assistance",
    ]
    sections = [
        Section(15, "Plan", "plan"),
        Section(30, "Rating", "rounds", "scoring.steps.rating"),
        Section(40, "Agreement", "agreement", "scoring.steps.agreement"),
        Section(45, "Decisions", "adjudication"),
        Section(50, "Results", "results", "scoring.steps.results"),
        Section(55, "People", "people", is_aside=True),
        Section(60, "Machine help", "machine-help", is_aside=True),
    ]
    task_finders = ["scoring.steps.rater_tasks"]
    study_rules = ["scoring.study_rules"]
    preloads = ["scoring.preload.preload_results", "scoring.preload.preload_frozen"]
    demo = ["scoring.demo.study.prepare_demo"]
    scoring_for_runs = ["scoring.hooks"]
