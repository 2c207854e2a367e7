import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def lock_ratings(apps, schema_editor):
    fixed = models.Q(card__locked_at__isnull=False) | models.Q(card__seal__isnull=False)
    apps.get_model("scoring", "Assignment").objects.filter(fixed).update(is_locked=True)


class Migration(migrations.Migration):

    dependencies = [
        ('scoring', '0003_flag_dismissal'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='assignment',
            name='is_locked',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='slot',
            name='is_withheld',
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('is_locked', False)), fields=['rater', 'state'], name='revisable'),
        ),
        migrations.CreateModel(
            name='Sighting',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('what', models.CharField(choices=[('source', 'Source'), ('scores', 'Scores')], max_length=20)),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('sitting', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='sightings', to='runs.sitting')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('sitting', 'user', 'what'), name='one_sighting')],
            },
        ),
        migrations.RunPython(lock_ratings),
        migrations.DeleteModel(
            name='Seal',
        ),
    ]
