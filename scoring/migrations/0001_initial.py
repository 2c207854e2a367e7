import django.db.models.deletion
import scoring.models.machines
import tomlab.migrating
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('jobs', '0001_initial'),
        ('labs', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
        ('runs', '0001_initial'),
    ]

    operations = [
        tomlab.migrating.CreateModels(
            models=[migrations.CreateModel(
                name='Generation',
                fields=[
                    ('test', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='generation', serialize=False, to='runs.test')),
                    ('brief', models.JSONField()),
                ],
            ), migrations.CreateModel(
                name='Calibration',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('number', models.PositiveIntegerField()),
                    ('pass_mark', models.PositiveSmallIntegerField(null=True)),
                    ('opened_at', models.DateTimeField(null=True)),
                    ('closed_at', models.DateTimeField(null=True)),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calibrations', to='runs.test')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(fields=('test', 'number'), name='one_calibration')],
                },
            ), migrations.CreateModel(
                name='Rater',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('kind', models.CharField(choices=[('person', 'Person'), ('imported', 'Imported')], max_length=20)),
                    ('label', models.CharField(max_length=150)),
                    ('manual_read_at', models.DateTimeField(null=True)),
                    ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='raters', to='labs.study')),
                    ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(fields=('study', 'user'), name='one_rater_per_user'), models.UniqueConstraint(fields=('study', 'kind', 'label'), name='one_rater_label')],
                },
            ), migrations.CreateModel(
                name='Exclusion',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('reason', models.TextField()),
                    ('at', models.DateTimeField(auto_now_add=True)),
                    ('lifted_at', models.DateTimeField(null=True)),
                    ('question', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.question')),
                    ('sitting', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.sitting')),
                    ('story', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.story')),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='exclusions', to='runs.test')),
                    ('scenario', models.TextField(default='')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(condition=models.Q(('lifted_at', None)), fields=('story',), name='one_exclusion_per_story'), models.UniqueConstraint(condition=models.Q(('lifted_at', None)), fields=('question',), name='one_exclusion_per_question'), models.UniqueConstraint(condition=models.Q(('lifted_at', None)), fields=('sitting',), name='one_exclusion_per_sitting'), models.UniqueConstraint(condition=models.Q(('lifted_at', None), models.Q(('scenario', ''), _negated=True)), fields=('test', 'scenario'), name='one_exclusion_per_scenario')],
                },
            ), migrations.CreateModel(
                name='Snapshot',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('name', models.CharField(max_length=100)),
                    ('at', models.DateTimeField(auto_now_add=True)),
                    ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='snapshots', to='labs.study')),
                ],
                options={
                    'ordering': ['-pk'],
                    'constraints': [models.UniqueConstraint(fields=('study', 'name'), name='one_snapshot_name')],
                },
            ), migrations.CreateModel(
                name='Highlighting',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('began_at', models.DateTimeField(auto_now_add=True)),
                    ('ended_at', models.DateTimeField(null=True)),
                    ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labs.study')),
                ],
            ), migrations.CreateModel(
                name='Instrument',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('name', models.CharField(max_length=50)),
                    ('test', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.test')),
                ],
            ), migrations.CreateModel(
                name='Judge',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('label', models.CharField(max_length=220)),
                    ('settings', models.JSONField()),
                    ('served_as', models.JSONField(default=list)),
                    ('tokens', models.PositiveBigIntegerField(default=0)),
                    ('connection', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.connection')),
                    ('job', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='judge', to='jobs.job')),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='judges', to='runs.test')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(fields=('test', 'label'), name='one_judge_label')],
                },
            ), migrations.CreateModel(
                name='Look',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('digest', models.CharField(blank=True, max_length=32)),
                    ('finished_at', models.DateTimeField(null=True)),
                    ('job', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='look', to='jobs.job')),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='looks', to='runs.test')),
                ],
                options={
                    'ordering': ['pk'],
                },
            ), migrations.CreateModel(
                name='MarkerList',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('is_on', models.BooleanField(default=False)),
                    ('words', models.JSONField()),
                    ('highlights', models.BooleanField(default=False)),
                    ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labs.study')),
                ],
            ), migrations.CreateModel(
                name='Matching',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('mode', models.CharField(choices=[('off', 'Off'), ('strict', 'Strict'), ('tolerant', 'Tolerant')], default='off', max_length=20)),
                    ('audit_share', models.FloatField(default=0.1)),
                    ('seed', models.CharField(default=scoring.models.machines._new_seed, max_length=32)),
                    ('changed_at', models.DateTimeField(auto_now=True)),
                    ('test', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.test')),
                ],
            ), migrations.CreateModel(
                name='OwnNorm',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('scale', models.TextField()),
                    ('group', models.CharField(max_length=100)),
                    ('citation', models.CharField(max_length=200)),
                    ('percent', models.FloatField()),
                    ('sd', models.FloatField(null=True)),
                    ('n', models.PositiveIntegerField(null=True)),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='norms', to='runs.test')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(fields=('test', 'scale', 'group', 'citation'), name='one_norm')],
                },
            ), migrations.CreateModel(
                name='SavedComparison',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('design', models.JSONField()),
                    ('digest', models.CharField(max_length=64)),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='comparisons', to='runs.test')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(fields=('test', 'digest'), name='one_comparison')],
                },
            ), migrations.CreateModel(
                name='SplitCheck',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('revision', models.PositiveIntegerField()),
                    ('before', models.JSONField()),
                    ('after', models.JSONField()),
                    ('at', models.DateTimeField(auto_now_add=True)),
                    ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('sitting', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='split_checks', to='runs.sitting')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(fields=('sitting', 'revision'), name='one_split_revision')],
                },
            ), migrations.CreateModel(
                name='Threshold',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('kappa', models.FloatField()),
                    ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labs.study')),
                ],
            ), migrations.CreateModel(
                name='Unblinding',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('up_to_round', models.PositiveIntegerField()),
                    ('at', models.DateTimeField(auto_now_add=True)),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='unblindings', to='runs.test')),
                    ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('test', 'user', 'up_to_round'), name='one_unblinding')],
                },
            ), migrations.CreateModel(
                name='Adoption',
                fields=[
                    ('test', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='adoption', serialize=False, to='runs.test')),
                    ('generation', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='adoptions', to='scoring.generation')),
                ],
                options={
                    'ordering': ['test'],
                },
            ), migrations.CreateModel(
                name='ImportedRating',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('criterion', models.CharField(max_length=50)),
                    ('value', models.PositiveSmallIntegerField()),
                    ('response', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.response')),
                    ('rater', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='scoring.rater')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('response', 'rater', 'criterion'), name='one_imported_rating')],
                },
            ), migrations.CreateModel(
                name='Round',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('number', models.PositiveIntegerField()),
                    ('settings', models.JSONField()),
                    ('opened_at', models.DateTimeField(auto_now_add=True)),
                    ('raters', models.ManyToManyField(related_name='rounds', to='scoring.rater')),
                    ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rounds', to='labs.study')),
                ],
                options={
                    'ordering': ['number'],
                    'constraints': [models.UniqueConstraint(fields=('study', 'number'), name='one_round_number')],
                },
            ), migrations.CreateModel(
                name='Trainee',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('attempt', models.PositiveIntegerField(default=1)),
                    ('done_at', models.DateTimeField(null=True)),
                    ('calibration', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='trainees', to='scoring.calibration')),
                    ('rater', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='scoring.rater')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(fields=('calibration', 'rater'), name='one_trainee')],
                },
            ), migrations.CreateModel(
                name='FrozenTest',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('packed', models.BinaryField()),
                    ('erased', models.PositiveIntegerField(default=0)),
                    ('test', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.test')),
                    ('snapshot', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tests', to='scoring.snapshot')),
                ],
                options={
                    'ordering': ['pk'],
                },
            ), migrations.CreateModel(
                name='Printout',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('sharing', models.JSONField(null=True)),
                    ('state', models.CharField(blank=True, max_length=64)),
                    ('archive', models.BinaryField(null=True)),
                    ('job', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='jobs.job')),
                    ('test', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.test')),
                    ('frozen', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='scoring.snapshot')),
                ],
                options={
                    'ordering': ['-pk'],
                },
            ), migrations.CreateModel(
                name='Verdict',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('card', models.CharField(max_length=32)),
                    ('answer_digest', models.CharField(default='', max_length=32)),
                    ('scale', models.TextField(default='')),
                    ('criterion', models.CharField(max_length=50)),
                    ('value', models.PositiveSmallIntegerField(null=True)),
                    ('reason', models.TextField(blank=True)),
                    ('problem', models.TextField(blank=True)),
                    ('manual_revision', models.PositiveIntegerField()),
                    ('judge', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='scoring.judge')),
                    ('response', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.response')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('judge', 'response', 'criterion'), name='one_verdict')],
                },
            ), migrations.CreateModel(
                name='Prediction',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('criterion', models.CharField(max_length=50)),
                    ('value', models.PositiveSmallIntegerField()),
                    ('chances', models.TextField()),
                    ('look', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='scoring.look')),
                    ('response', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.response')),
                ],
            ), migrations.CreateModel(
                name='Card',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                    ('fingerprint', models.CharField(max_length=32)),
                    ('is_repeat', models.BooleanField(default=False)),
                    ('ratings_due', models.PositiveSmallIntegerField()),
                    ('state', models.CharField(choices=[('open', 'Open'), ('disputed', 'Disputed'), ('settled', 'Settled')], default='open', max_length=20)),
                    ('locked_at', models.DateTimeField(null=True)),
                    ('story_text', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='runs.storytext')),
                    ('test', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='cards', to='runs.test')),
                    ('round', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cards', to='scoring.round')),
                ],
                options={
                    'indexes': [models.Index(fields=['test', 'state', 'ratings_due'], name='card_by_state')],
                },
            ), migrations.CreateModel(
                name='FrozenSitting',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('sitting_id', models.BigIntegerField(db_index=True)),
                    ('packed', models.BinaryField()),
                    ('frozen_test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sittings', to='scoring.frozentest')),
                ],
                options={
                    'ordering': ['pk'],
                },
            ), migrations.CreateModel(
                name='Assignment',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                    ('position', models.PositiveIntegerField()),
                    ('state', models.CharField(choices=[('waiting', 'Waiting'), ('rated', 'Rated'), ('released', 'Released')], default='waiting', max_length=20)),
                    ('revision', models.PositiveIntegerField(default=0)),
                    ('card', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='scoring.card')),
                    ('rater', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name='assignments', to='scoring.rater')),
                    ('counted', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='counted_for', to='scoring.submission')),
                    ('latest', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='latest_for', to='scoring.submission')),
                ],
                options={
                    'indexes': [models.Index(fields=['rater', 'state', 'position'], name='rater_queue')],
                    'constraints': [models.UniqueConstraint(fields=('card', 'rater'), name='one_assignment')],
                },
            ), migrations.CreateModel(
                name='Referral',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('at', models.DateTimeField(auto_now_add=True)),
                    ('ended_at', models.DateTimeField(null=True)),
                    ('card', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='referrals', to='scoring.card')),
                    ('third_rater', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='scoring.rater')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(condition=models.Q(('ended_at', None)), fields=('card',), name='one_open_referral')],
                },
            ), migrations.CreateModel(
                name='Seal',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('card', models.OneToOneField(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, related_name='seal', to='scoring.card')),
                ],
            ), migrations.CreateModel(
                name='Slot',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('position', models.PositiveSmallIntegerField()),
                    ('text', models.TextField(blank=True)),
                    ('is_rated', models.BooleanField()),
                    ('follows_up', models.BooleanField()),
                    ('weight', models.PositiveIntegerField()),
                    ('card', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='slots', to='scoring.card')),
                    ('successor', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='scoring.slot')),
                    ('wording', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='runs.wording')),
                ],
                options={
                    'ordering': ['position'],
                    'constraints': [models.UniqueConstraint(fields=('card', 'position'), name='one_slot'), models.UniqueConstraint(condition=models.Q(('successor__isnull', False)), fields=('successor',), name='one_successor')],
                },
            ), migrations.CreateModel(
                name='Guess',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('says_model', models.BooleanField(null=True)),
                    ('at', models.DateTimeField(null=True)),
                    ('assignment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='guess', to='scoring.assignment')),
                    ('response', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.response')),
                ],
            ), migrations.CreateModel(
                name='Submission',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('client_id', models.UUIDField(unique=True)),
                    ('action', models.CharField(choices=[('rate', 'Rate'), ('skip', 'Skip'), ('withdraw', 'Withdraw'), ('note', 'Note')], max_length=20)),
                    ('independent', models.BooleanField()),
                    ('stale', models.BooleanField(default=False)),
                    ('flagged', models.BooleanField(default=False)),
                    ('note', models.TextField(blank=True)),
                    ('seconds', models.FloatField(null=True)),
                    ('at', models.DateTimeField(auto_now_add=True)),
                    ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='submissions', to='scoring.assignment')),
                ],
                options={
                    'indexes': [models.Index(condition=models.Q(('flagged', True)), fields=['assignment'], name='flags')],
                },
            ), migrations.CreateModel(
                name='Post',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('client_id', models.UUIDField(unique=True)),
                    ('number', models.PositiveIntegerField()),
                    ('kind', models.CharField(choices=[('comment', 'Comment'), ('proposal', 'Proposal'), ('confirmation', 'Confirmation')], max_length=20)),
                    ('text', models.TextField(blank=True)),
                    ('values', models.JSONField(default=list)),
                    ('at', models.DateTimeField(auto_now_add=True)),
                    ('author', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='scoring.rater')),
                    ('referral', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='posts', to='scoring.referral')),
                ],
                options={
                    'ordering': ['pk'],
                },
            ), migrations.CreateModel(
                name='Recheck',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('public_id', models.UUIDField(db_index=True)),
                    ('criterion', models.CharField(max_length=50)),
                    ('blind_value', models.PositiveSmallIntegerField(null=True)),
                    ('before', models.PositiveSmallIntegerField(null=True)),
                    ('value', models.PositiveSmallIntegerField(null=True)),
                    ('reason', models.TextField(blank=True)),
                    ('at', models.DateTimeField(null=True)),
                    ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('response', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.response')),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rechecks', to='runs.test')),
                    ('slot', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='scoring.slot')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(condition=models.Q(('value', None)), fields=('slot', 'criterion'), name='one_slot_recheck'), models.UniqueConstraint(condition=models.Q(('value', None)), fields=('response', 'criterion'), name='one_response_recheck')],
                },
            ), migrations.CreateModel(
                name='PracticeCard',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                    ('story_card', models.UUIDField(null=True)),
                    ('text', models.TextField()),
                    ('reference', models.JSONField()),
                    ('explanation', models.TextField()),
                    ('calibration', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cards', to='scoring.calibration')),
                    ('wording', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.wording')),
                    ('slot', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='scoring.slot')),
                ],
                options={
                    'ordering': ['pk'],
                },
            ), migrations.CreateModel(
                name='Holding',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('response', models.OneToOneField(on_delete=django.db.models.deletion.RESTRICT, related_name='holding', to='runs.response')),
                    ('round', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='holdings', to='scoring.round')),
                    ('slot', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='holdings', to='scoring.slot')),
                ],
            ), migrations.CreateModel(
                name='Decision',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('criterion', models.CharField(max_length=50)),
                    ('revision', models.PositiveIntegerField()),
                    ('value', models.PositiveSmallIntegerField(null=True)),
                    ('reason', models.TextField()),
                    ('way', models.CharField(choices=[('lead', 'Lead'), ('third rater', 'Third Rater'), ('discussion', 'Discussion')], default='lead', max_length=20)),
                    ('at', models.DateTimeField(auto_now_add=True)),
                    ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('slot', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='scoring.slot')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(fields=('slot', 'criterion', 'revision'), name='one_decision')],
                },
            ), migrations.CreateModel(
                name='AuditedAnswer',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('mode', models.CharField(choices=[('off', 'Off'), ('strict', 'Strict'), ('tolerant', 'Tolerant')], max_length=20)),
                    ('value', models.PositiveSmallIntegerField()),
                    ('manual', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='runs.manual')),
                    ('slot', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='scoring.slot')),
                ],
            ), migrations.CreateModel(
                name='Rating',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('criterion', models.CharField(max_length=50)),
                    ('value', models.PositiveSmallIntegerField()),
                    ('manual', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='runs.manual')),
                    ('slot', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='ratings', to='scoring.slot')),
                    ('submission', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='ratings', to='scoring.submission')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('submission', 'slot', 'criterion'), name='one_rating')],
                },
            ), migrations.CreateModel(
                name='PracticeRating',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('attempt', models.PositiveIntegerField()),
                    ('values', models.JSONField()),
                    ('matches', models.BooleanField()),
                    ('at', models.DateTimeField(auto_now_add=True)),
                    ('card', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='ratings', to='scoring.practicecard')),
                    ('trainee', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='ratings', to='scoring.trainee')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('trainee', 'attempt', 'card'), name='one_practice')],
                },
            )],
        ),
    ]
