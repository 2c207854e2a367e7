import django.db.models.deletion
import runs.models.portal
import tomlab.migrating
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('jobs', '0001_initial'),
        ('labs', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        tomlab.migrating.CreateModels(
            models=[migrations.CreateModel(
                name='Source',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('label', models.CharField(max_length=200)),
                    ('kind', models.CharField(blank=True, choices=[('model', 'A language model'), ('people', 'A group of people'), ('', 'Not stated')], max_length=20)),
                    ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='labs.study')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('study', 'label'), name='one_source_label')],
                },
            ), migrations.CreateModel(
                name='Test',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('name', models.CharField(max_length=200)),
                    ('description', models.TextField(blank=True)),
                    ('provenance', models.TextField(blank=True)),
                    ('scheme_definition', models.JSONField()),
                    ('optional_criteria', models.JSONField(default=list)),
                    ('drop_failed_controls', models.BooleanField(default=False)),
                    ('experiment_definition', models.JSONField(null=True)),
                    ('created_at', models.DateTimeField(auto_now_add=True)),
                    ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tests', to='labs.study')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(fields=('study', 'name'), name='one_test_name')],
                },
            ), migrations.CreateModel(
                name='Connection',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('name', models.CharField(max_length=100, unique=True)),
                    ('kind', models.CharField(choices=[('openai', 'OpenAI'), ('azure', 'Azure OpenAI'), ('compatible', 'OpenAI-compatible server'), ('local', 'Hugging Face models on this machine')], max_length=20)),
                    ('address', models.CharField(blank=True, max_length=500)),
                    ('api_version', models.CharField(blank=True, max_length=50)),
                    ('sealed_key', models.TextField(blank=True)),
                    ('key_variable', models.CharField(blank=True, max_length=100)),
                    ('model_names', models.JSONField(default=list)),
                    ('concurrency', models.PositiveIntegerField(default=8)),
                    ('timeout', models.FloatField(default=60)),
                ],
                options={
                    'ordering': ['name'],
                },
            ), migrations.CreateModel(
                name='Run',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('method', models.CharField(choices=[('api', 'Asked by tomlab'), ('upload', 'Uploaded'), ('online', 'Answered online')], max_length=20)),
                    ('settings', models.JSONField(default=dict)),
                    ('factors', models.JSONField(default=dict)),
                    ('created_at', models.DateTimeField(auto_now_add=True)),
                    ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='runs', to='jobs.job')),
                    ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='runs.source')),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='runs.test')),
                ],
                options={
                    'ordering': ['pk'],
                },
            ), migrations.CreateModel(
                name='Story',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('code', models.CharField(max_length=100)),
                    ('position', models.PositiveIntegerField()),
                    ('kind', models.CharField(blank=True, max_length=100)),
                    ('tags', models.JSONField(default=dict)),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='stories', to='runs.test')),
                ],
                options={
                    'ordering': ['position'],
                    'constraints': [models.UniqueConstraint(fields=('test', 'code'), name='one_story_code')],
                },
            ), migrations.CreateModel(
                name='Grid',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('token_cap', models.PositiveBigIntegerField(null=True)),
                    ('request_key', models.UUIDField(null=True)),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='grids', to='runs.test')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('test', 'request_key'), name='one_grid_key')],
                },
            ), migrations.CreateModel(
                name='Trial',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('cells', models.JSONField()),
                    ('results', models.JSONField(default=list)),
                    ('job', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='trial', to='jobs.job')),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='trials', to='runs.test')),
                ],
            ), migrations.CreateModel(
                name='Upload',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('state', models.CharField(choices=[('draft', 'Draft'), ('stored', 'Stored'), ('undone', 'Undone')], default='draft', max_length=20)),
                    ('filenames', models.JSONField(default=list)),
                    ('choices', models.JSONField(default=dict)),
                    ('report', models.JSONField(default=dict)),
                    ('created_at', models.DateTimeField(auto_now_add=True)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                    ('test', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='runs.test')),
                ],
                options={
                    'ordering': ['pk'],
                },
            ), migrations.CreateModel(
                name='Portal',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('key', models.CharField(default=runs.models.portal.new_key, max_length=32, unique=True)),
                    ('salt', models.CharField(default=runs.models.portal.new_key, max_length=32)),
                    ('plan_definition', models.JSONField()),
                    ('is_open', models.BooleanField(default=False)),
                    ('admitted', models.PositiveIntegerField(default=0)),
                    ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='portal', to='runs.run')),
                ],
            ), migrations.CreateModel(
                name='Sitting',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('label', models.CharField(max_length=200)),
                    ('language', models.CharField(max_length=20)),
                    ('factors', models.JSONField(default=dict)),
                    ('state', models.CharField(choices=[('staged', 'Staged'), ('open', 'Open'), ('ended', 'Ended')], max_length=20)),
                    ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sittings', to='runs.run')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(condition=models.Q(('state', 'staged'), _negated=True), fields=('run', 'label', 'language'), name='one_sitting_label')],
                },
            ), migrations.CreateModel(
                name='Erasure',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('place', models.CharField(blank=True, max_length=64)),
                    ('salt', models.CharField(max_length=32)),
                    ('digest', models.CharField(max_length=64)),
                    ('run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.run')),
                    ('test', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='erasures', to='runs.test')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('test', 'place', 'digest'), name='one_erasure')],
                },
            ), migrations.CreateModel(
                name='Question',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('code', models.CharField(max_length=100)),
                    ('position', models.PositiveIntegerField()),
                    ('role', models.CharField(blank=True, max_length=100)),
                    ('type', models.CharField(choices=[('open', 'Open'), ('yes-no', 'Yes or no'), ('choice', 'Multiple choice'), ('blank', 'Fill in the blank'), ('line', 'Pick a line')], default='open', max_length=20)),
                    ('tags', models.JSONField(default=dict)),
                    ('story', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='questions', to='runs.story')),
                ],
                options={
                    'ordering': ['position'],
                    'constraints': [models.UniqueConstraint(fields=('story', 'code'), name='one_question_code')],
                },
            ), migrations.CreateModel(
                name='StoryText',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('language', models.CharField(max_length=20)),
                    ('revision', models.PositiveIntegerField(default=1)),
                    ('is_current', models.BooleanField(default=True)),
                    ('text', models.TextField(blank=True)),
                    ('story', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='texts', to='runs.story')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(condition=models.Q(('is_current', True)), fields=('story', 'language'), name='one_current_text')],
                },
            ), migrations.CreateModel(
                name='Collection',
                fields=[
                    ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='collection', serialize=False, to='runs.run')),
                    ('repetitions', models.PositiveIntegerField()),
                    ('concurrency', models.PositiveIntegerField(null=True)),
                    ('tokens', models.PositiveBigIntegerField(default=0)),
                    ('tokens_are_estimated', models.BooleanField(default=False)),
                    ('setbacks', models.PositiveBigIntegerField(default=0)),
                    ('connection', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='collections', to='runs.connection')),
                    ('grid', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='collections', to='runs.grid')),
                ],
            ), migrations.CreateModel(
                name='DraftTables',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('packed', models.BinaryField()),
                    ('upload', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='tables', to='runs.upload')),
                ],
            ), migrations.CreateModel(
                name='Consent',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('language', models.CharField(max_length=20)),
                    ('version', models.PositiveIntegerField()),
                    ('text', models.TextField()),
                    ('created_at', models.DateTimeField(auto_now_add=True)),
                    ('portal', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='consents', to='runs.portal')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(fields=('portal', 'language', 'version'), name='one_consent')],
                },
            ), migrations.CreateModel(
                name='PersonalLink',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('number', models.PositiveIntegerField()),
                    ('key', models.CharField(default=runs.models.portal.new_key, max_length=32, unique=True)),
                    ('group', models.CharField(blank=True, max_length=50)),
                    ('portal', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='links', to='runs.portal')),
                ],
                options={
                    'ordering': ['number'],
                    'constraints': [models.UniqueConstraint(fields=('portal', 'number'), name='one_link_number')],
                },
            ), migrations.CreateModel(
                name='ImportedTotal',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('points', models.FloatField()),
                    ('sitting', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='imported_total', to='runs.sitting')),
                    ('upload', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='totals', to='runs.upload')),
                ],
            ), migrations.CreateModel(
                name='Arrival',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('is_first', models.BooleanField()),
                    ('origin', models.CharField(blank=True, max_length=64)),
                    ('fingerprint', models.CharField(blank=True, default='', max_length=64)),
                    ('scores_by', models.CharField(blank=True, max_length=200)),
                    ('scores', models.JSONField(default=list)),
                    ('filled', models.JSONField(default=list)),
                    ('former_factors', models.JSONField(default=dict)),
                    ('sitting', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='arrivals', to='runs.sitting')),
                    ('upload', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='arrivals', to='runs.upload')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('upload', 'sitting'), name='one_arrival')],
                },
            ), migrations.CreateModel(
                name='Wording',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('revision', models.PositiveIntegerField(default=1)),
                    ('is_current', models.BooleanField(default=True)),
                    ('text', models.TextField()),
                    ('options', models.JSONField(default=list)),
                    ('question', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='wordings', to='runs.question')),
                    ('story_text', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='wordings', to='runs.storytext')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(condition=models.Q(('is_current', True)), fields=('question', 'story_text'), name='one_current_wording')],
                },
            ), migrations.CreateModel(
                name='Participant',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('key', models.CharField(default=runs.models.portal.new_key, max_length=32, unique=True)),
                    ('code', models.CharField(max_length=8)),
                    ('state', models.CharField(choices=[('entering', 'Not started'), ('screened out', 'Not eligible'), ('answering', 'Under way'), ('finished', 'Finished'), ('abandoned', 'Dropped out')], default='entering', max_length=20)),
                    ('consented_at', models.DateTimeField(auto_now_add=True)),
                    ('language', models.CharField(max_length=20)),
                    ('group', models.CharField(blank=True, max_length=50)),
                    ('condition', models.CharField(blank=True, max_length=50)),
                    ('about', models.JSONField(default=dict)),
                    ('route_definition', models.JSONField(null=True)),
                    ('position', models.PositiveIntegerField(default=0)),
                    ('reached', models.CharField(blank=True, max_length=120)),
                    ('started_at', models.DateTimeField(null=True)),
                    ('turned_at', models.DateTimeField(null=True)),
                    ('seen_at', models.DateTimeField(null=True)),
                    ('ended_at', models.DateTimeField(null=True)),
                    ('consent', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='participants', to='runs.consent')),
                    ('portal', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='participants', to='runs.portal')),
                    ('sitting', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='participant', to='runs.sitting')),
                ],
                options={
                    'ordering': ['pk'],
                    'indexes': [models.Index(fields=['portal', 'state'], name='participant_by_state')],
                },
            ), migrations.CreateModel(
                name='Response',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('text', models.TextField(blank=True)),
                    ('status', models.CharField(choices=[('answered', 'Answered'), ('blank', 'Blank'), ('skipped', 'Skipped'), ('truncated', 'Truncated'), ('refused', 'Refused'), ('missing', 'Missing'), ('failed', 'Failed')], max_length=20)),
                    ('sitting', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='responses', to='runs.sitting')),
                    ('wording', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='responses', to='runs.wording')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('sitting', 'wording'), name='one_response')],
                },
            ), migrations.CreateModel(
                name='Manual',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('revision', models.PositiveIntegerField(default=1)),
                    ('key', models.TextField(blank=True)),
                    ('alternatives', models.JSONField(default=list)),
                    ('guidance', models.TextField(blank=True)),
                    ('examples', models.JSONField(default=dict)),
                    ('created_at', models.DateTimeField(auto_now_add=True)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('wording', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='manuals', to='runs.wording')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('wording', 'revision'), name='one_manual_revision')],
                },
            ), migrations.CreateModel(
                name='PanelIds',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('person', models.CharField(max_length=100)),
                    ('study', models.CharField(blank=True, max_length=100)),
                    ('session', models.CharField(blank=True, max_length=100)),
                    ('participant', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='panel_ids', to='runs.participant')),
                ],
            ), migrations.CreateModel(
                name='Visit',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('step', models.PositiveIntegerField()),
                    ('stamp', models.BigIntegerField(default=0)),
                    ('seconds', models.FloatField(default=0)),
                    ('pastes', models.PositiveIntegerField(default=0)),
                    ('absences', models.PositiveIntegerField(default=0)),
                    ('chosen', models.PositiveSmallIntegerField(null=True)),
                    ('passed', models.BooleanField(null=True)),
                    ('story', models.PositiveIntegerField(default=0)),
                    ('words', models.PositiveIntegerField(default=0)),
                    ('participant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='visits', to='runs.participant')),
                ],
                options={
                    'ordering': ['step'],
                    'constraints': [models.UniqueConstraint(fields=('participant', 'step'), name='one_visit')],
                },
            ), migrations.CreateModel(
                name='Entry',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('digest', models.CharField(max_length=64)),
                    ('participant', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='entry', to='runs.participant')),
                    ('portal', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='runs.portal')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('portal', 'digest'), name='one_entry')],
                },
            ), migrations.CreateModel(
                name='Call',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('address', models.CharField(blank=True, max_length=500)),
                    ('request', models.JSONField()),
                    ('raw_reply', models.TextField(blank=True)),
                    ('reasoning', models.TextField(blank=True)),
                    ('served_model', models.CharField(blank=True, max_length=200)),
                    ('finish_reason', models.CharField(blank=True, max_length=100)),
                    ('usage', models.JSONField(default=dict)),
                    ('probabilities', models.JSONField(default=list)),
                    ('is_unsplit', models.BooleanField(default=False)),
                    ('seconds', models.FloatField(null=True)),
                    ('attempts', models.PositiveIntegerField()),
                    ('setbacks', models.JSONField(default=list)),
                    ('failure', models.TextField(blank=True)),
                    ('ended_at', models.DateTimeField(auto_now_add=True)),
                    ('responses', models.ManyToManyField(related_name='calls', to='runs.response')),
                    ('sitting', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='runs.sitting')),
                    ('wording', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.wording')),
                ],
                options={
                    'ordering': ['pk'],
                    'constraints': [models.UniqueConstraint(condition=models.Q(('failure', '')), fields=('sitting', 'wording'), name='one_answered_call')],
                },
            )],
        ),
    ]
