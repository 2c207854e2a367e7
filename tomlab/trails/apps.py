from django.apps import AppConfig


class TrailsConfig(AppConfig):
    name = "tomlab.trails"

    def ready(self) -> None:
        from django.db.models.signals import post_delete

        from tomlab.jobs.leases import register_handler
        from tomlab.labs.navigation import Section, register_section
        from tomlab.trails.models import Experiment
        from tomlab.trails.simulations import JOB_KIND, discard_checkpoints

        register_section(Section(order=70, title="Coloured Trails", url_name="trails"))
        register_handler(JOB_KIND, "tomlab.trails.simulations.play_experiment")
        post_delete.connect(discard_checkpoints, Experiment)  # also when its study is deleted
