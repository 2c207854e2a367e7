from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def go_on_as_started(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Until now, every machine rater was given people's answers."""
    judges = apps.get_model("scoring", "Judge").objects.using(editor.connection.alias)
    for pk, settings in list(judges.values_list("pk", "settings")):
        judges.filter(pk=pk).update(settings={"with_answers": True} | settings)


class Migration(migrations.Migration):
    dependencies = [("scoring", "0004_locked_ratings_and_sightings")]

    operations = [migrations.RunPython(go_on_as_started, migrations.RunPython.noop)]
