from django.apps import apps
from django.db.models.signals import post_migrate, pre_migrate


def register() -> None:
    """Called once, when Django starts."""
    from tomlab.jobs.chores import register_chore
    from tomlab.jobs.working import register_handler
    from tomlab.keeping import backups, transfers

    register_handler(transfers.BACKUP, "tomlab.keeping.transfers.make_backup")
    register_handler(transfers.IMPORT, "tomlab.keeping.transfers.import_waiting_file")
    register_chore("tomlab.keeping.transfers.clear_leftovers")
    register_chore("tomlab.keeping.remnants.clear_remnants")
    # Django's signal, so that `tomlab migrate` is covered as well as the start of a command.
    pre_migrate.connect(backups.back_up_before_migrating, apps.get_app_config("labs"))
    post_migrate.connect(backups.continue_ids_after_migrating, apps.get_app_config("labs"))
