
from django.apps.registry import Apps
from django.db import migrations
from django.db import models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from runs.models.portal import new_personal_code


def draw_codes(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """A field's default is drawn once for all rows, but each needs a code of its own."""
    participants = apps.get_model("runs", "Participant").objects.using(editor.connection.alias)
    for pk in list(participants.values_list("pk", flat=True)):
        participants.filter(pk=pk).update(personal_code=new_personal_code())


class Migration(migrations.Migration):
    dependencies = [("runs", "0002_imported_maxima_and_identical_repetitions")]

    operations = [
        migrations.AddField(
            "participant", "personal_code", models.CharField(max_length=14, default="")
        ),
        migrations.RunPython(draw_codes, migrations.RunPython.noop),
        migrations.AlterField(
            "participant",
            "personal_code",
            models.CharField(max_length=14, unique=True, default=new_personal_code),
        ),
    ]
