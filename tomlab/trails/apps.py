from django.apps import AppConfig


class TrailsConfig(AppConfig):
    name = "tomlab.trails"

    def ready(self) -> None:
        from django.db.models.signals import post_delete

        from tomlab.jobs.working import register_handler
        from tomlab.labs.sections import Section, register_section
        from tomlab.trails.experiments import JOB_KIND, discard_checkpoints
        from tomlab.trails.models import Experiment

        register_section(Section(order=70, title="Coloured Trails", url_name="trails"))
        register_handler(JOB_KIND, "tomlab.trails.playing.play_experiment")
        post_delete.connect(discard_checkpoints, Experiment)  # also when its study is deleted
