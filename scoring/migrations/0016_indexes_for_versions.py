import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('runs', '0013_foreign_codes'),
        ('scoring', '0015_printouts_as_files'),
    ]

    operations = [
        migrations.AlterField(
            model_name='holding',
            name='round',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='holdings', to='scoring.round'),
        ),
        migrations.AddIndex(
            model_name='holding',
            index=models.Index(fields=['round', 'slot'], name='holdings_of_round'),
        ),
        migrations.AddIndex(
            model_name='slot',
            index=models.Index(condition=models.Q(models.Q(('weight', 1), _negated=True), ('successor__isnull', False), _connector='OR'), fields=['card'], name='unusual_slots'),
        ),
    ]
