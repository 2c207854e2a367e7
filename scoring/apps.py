from django.apps import AppConfig


class ScoringConfig(AppConfig):
    name = "scoring"

    def ready(self) -> None:
        from runs.hooks import register_generating, register_scoring
        from scoring import hooks, steps
        from scoring.results.generation import generations
        from tomlab.jobs.leases import register_handler
        from tomlab.jobs.workers import register_chore
        from tomlab.labs.navigation import Section, register_section, register_tasks

        register_scoring(hooks)
        register_handler("printout", "scoring.report.printouts.make_printout")
        register_chore("scoring.report.printouts.discard_old_printouts")
        register_tasks(steps.rater_tasks)
        register_section(Section(30, "Rating", "rounds", steps.rating))
        register_section(Section(40, "Agreement", "agreement", steps.agreement, ("adjudication/",)))
        register_section(Section(50, "Results", "results", steps.results))
        register_section(Section(60, "Machine help", "machine-help"))
        register_handler("second look", "scoring.second_look.looks.take_look")
        register_handler("machine rater", "scoring.machine_raters.raters.ask_machine_rater")
        register_generating(generations)
