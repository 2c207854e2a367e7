import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0013_foreign_codes"),
        ("scoring", "0017_sightings_of_verdicts"),
    ]

    operations = [
        migrations.AlterField(
            model_name="assignment",
            name="latest",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="scoring.submission",
            ),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="public_id",
            field=models.UUIDField(default=uuid.uuid4, null=True),
        ),
        migrations.AlterField(
            model_name="card",
            name="original",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="fillers",
                to="scoring.card",
            ),
        ),
        migrations.AlterField(
            model_name="card",
            name="public_id",
            field=models.UUIDField(default=uuid.uuid4),
        ),
        migrations.AlterField(
            model_name="submission",
            name="client_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddIndex(
            model_name="card",
            index=models.Index(
                condition=models.Q(("original__isnull", False)),
                fields=["original"],
                name="by_original",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("public_id__isnull", False)),
                fields=("public_id",),
                name="one_assignment_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("latest__isnull", False)), fields=("latest",), name="one_latest"
            ),
        ),
        migrations.AddConstraint(
            model_name="card",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_verbatim", False)),
                fields=("public_id",),
                name="one_card_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("client_id__isnull", False)),
                fields=("client_id",),
                name="one_client_id",
            ),
        ),
    ]
