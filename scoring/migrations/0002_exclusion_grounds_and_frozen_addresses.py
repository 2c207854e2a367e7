import django.db.models.deletion
from django.db import migrations, models


def number_frozen_tests(apps, schema_editor):
    """The id of a test that is deleted already is lost, so it gets one that no other has."""
    frozen = apps.get_model("scoring", "FrozenTest").objects.using(schema_editor.connection.alias)
    tests = apps.get_model("runs", "Test").objects.using(schema_editor.connection.alias)
    last = tests.aggregate(last=models.Max("pk"))["last"] or 0
    frozen.filter(test__isnull=False).update(original_test_id=models.F("test"))
    frozen.filter(test=None).update(original_test_id=models.F("pk") + last)


class Migration(migrations.Migration):

    dependencies = [
        ('runs', '0001_initial'),
        ('scoring', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='exclusion',
            name='ground',
            field=models.CharField(blank=True, choices=[('attention', 'Failed attention checks'), ('unfinished', 'Did not finish'), ('ineligible', 'Did not meet the inclusion criteria'), ('careless', 'Too fast or careless'), ('duplicate', 'Took part more than once'), ('familiar', 'Knew the test already'), ('help', 'Suspected outside help'), ('trial', 'A trial or pilot'), ('technical', 'A technical fault'), ('wording', 'An error in the wording'), ('translation', 'An error in the translation'), ('ambiguous', 'Ambiguous'), ('difficulty', 'Too easy or too hard'), ('unreliable', 'Could not be scored reliably')], default='', max_length=20),
        ),
        migrations.AddField(
            model_name='frozentest',
            name='original_test_id',
            field=models.BigIntegerField(default=0),
            preserve_default=False,
        ),
        migrations.AlterField(
            model_name='printout',
            name='test',
            field=models.ForeignKey(db_constraint=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.test'),
        ),
        migrations.RunPython(number_frozen_tests, migrations.RunPython.noop),
    ]
