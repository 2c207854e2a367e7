from django.apps import AppConfig


class ScoringConfig(AppConfig):
    name = "scoring"

    def ready(self) -> None:
        from runs.hooks import register_scoring
        from scoring import hooks, steps
        from scoring.assist import registering as assist
        from scoring.assist.machines import registering as machines
        from scoring.generation import registering as generation
        from scoring.scalpel import registering as scalpel
        from tomlab.jobs.chores import register_chore
        from tomlab.jobs.working import register_handler
        from tomlab.labs.sections import Section, register_section, register_tasks

        register_scoring(hooks)
        register_handler("printout", "scoring.results.report.printing.make_printout")
        register_chore("scoring.results.report.printing.discard_old_printouts")
        register_tasks(steps.rater_tasks)
        register_section(Section(30, "Rating", "rounds", steps.rating))
        register_section(Section(40, "Agreement", "agreement", steps.agreement, ("adjudication/",)))
        register_section(Section(50, "Results", "results", steps.results))
        for area in (assist, machines, generation, scalpel):
            area.register()
