from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('scoring', '0016_indexes_for_versions'),
    ]

    operations = [
        migrations.AlterField(
            model_name='sighting',
            name='what',
            field=models.CharField(choices=[('source', 'Source'), ('scores', 'Scores'), ('verdicts', 'Verdicts')], max_length=20),
        ),
    ]
