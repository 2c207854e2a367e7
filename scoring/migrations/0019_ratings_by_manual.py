from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('runs', '0013_foreign_codes'),
        ('scoring', '0018_fewer_index_entries'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='rating',
            index=models.Index(fields=['manual'], name='ratings_by_manual'),
        ),
    ]
