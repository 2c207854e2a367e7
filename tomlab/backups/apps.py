from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate, pre_migrate


class BackupsConfig(AppConfig):
    name = "tomlab.backups"

    def ready(self) -> None:
        from tomlab.backups import backups, transfers
        from tomlab.jobs.leases import register_handler
        from tomlab.jobs.workers import register_chore

        register_handler(transfers.BACKUP, "tomlab.backups.transfers.make_backup")
        register_handler(transfers.IMPORT, "tomlab.backups.transfers.import_waiting_file")
        register_chore("tomlab.backups.transfers.clear_leftovers")
        register_chore("tomlab.backups.databases.clear_remnants")
        # Django's signal, so that `tomlab migrate` is covered as well as the start of a command.
        pre_migrate.connect(backups.back_up_before_migrating, apps.get_app_config("labs"))
        post_migrate.connect(backups.continue_ids_after_migrating, apps.get_app_config("labs"))
