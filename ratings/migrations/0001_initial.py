import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Film',
            fields=[
                ('title', models.CharField(max_length=300)),
                ('key', models.CharField(editable=False, max_length=120)),
                ('imdb_id', models.CharField(max_length=12, primary_key=True, serialize=False, validators=[django.core.validators.RegexValidator('^tt[0-9]{7,10}$', 'An IMDb id looks like tt0133093.')], verbose_name='IMDb id')),
                ('year', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('end_year', models.PositiveSmallIntegerField(blank=True, help_text='For a series.', null=True)),
                ('kind', models.CharField(choices=[('film', 'Film'), ('series', 'Series')], default='film', max_length=6)),
                ('genres', models.TextField(blank=True, help_text='Separated by |')),
                ('directors', models.TextField(blank=True, help_text='Separated by |')),
                ('runtime_minutes', models.PositiveIntegerField(blank=True, null=True)),
                ('votes', models.PositiveIntegerField(default=0)),
                ('certificate', models.CharField(blank=True, choices=[('G', 'G'), ('PG', 'PG'), ('PG-13', 'PG-13'), ('R', 'R'), ('NC-17', 'NC-17')], help_text='The official MPA certificate.', max_length=5)),
                ('certificate_reason', models.TextField(blank=True)),
                ('label', models.CharField(blank=True, help_text='Such as TV-MA or 16+.', max_length=20)),
                ('guide_levels', models.JSONField(blank=True, help_text='IMDb Parents Guide levels, 0 to 3, by topic.', null=True)),
                ('claims', models.JSONField(default=list, editable=False)),
                ('only_in_imdb_list', models.BooleanField(default=False, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name='FinishedImport',
            fields=[
                ('name', models.CharField(max_length=20, primary_key=True, serialize=False)),
                ('titles', models.PositiveIntegerField()),
                ('is_full', models.BooleanField(default=True)),
                ('finished_at', models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name='Source',
            fields=[
                ('name', models.CharField(choices=[('imdb_datasets', 'IMDb datasets'), ('wikidata', 'Wikidata'), ('omdb', 'OMDb'), ('opensubtitles', 'OpenSubtitles'), ('subdl', 'SubDL'), ('imdb', 'IMDb crawler')], max_length=20, primary_key=True, serialize=False)),
                ('enabled', models.BooleanField(default=False)),
                ('state', models.CharField(choices=[('ok', 'Working'), ('blocked', 'Blocked'), ('bad_key', 'Key refused')], default='ok', max_length=7)),
                ('note', models.TextField(blank=True, help_text='What went wrong last, until a call succeeds.')),
                ('succeeded_at', models.DateTimeField(blank=True, null=True)),
                ('credentials', models.JSONField(default=dict, editable=False)),
                ('memory', models.JSONField(default=dict, editable=False)),
                ('next_request_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('daily_limit', models.PositiveIntegerField(blank=True, null=True)),
                ('used', models.PositiveIntegerField(default=0, help_text='Counts until resets_at.')),
                ('resets_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Word',
            fields=[
                ('pk', models.CompositePrimaryKey('word', 'key', blank=True, editable=False, primary_key=True, serialize=False)),
                ('word', models.CharField(max_length=20)),
                ('key', models.CharField(max_length=120)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Worker',
            fields=[
                ('name', models.CharField(max_length=200, primary_key=True, serialize=False)),
                ('queues', models.JSONField()),
                ('slots', models.PositiveSmallIntegerField()),
                ('seen_at', models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name='Case',
            fields=[
                ('film', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='case', serialize=False, to='ratings.film')),
                ('is_open', models.BooleanField(db_index=True, default=True)),
                ('risk', models.PositiveIntegerField(default=0, help_text='How much harm one viewing could do. The queue weighs it by views.')),
                ('opened_on', models.DateField(default=django.utils.timezone.localdate)),
            ],
            options={
                'permissions': [('moderate', 'Can review cases and change what parents are shown')],
            },
        ),
        migrations.CreateModel(
            name='Action',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('confirm', 'Confirmed the answer'), ('set_rating', 'Set a rating'), ('dispute', 'Disputed the certificate'), ('fix_match', 'Fixed a match'), ('reject_script', 'Rejected a script'), ('replace_script', 'Uploaded a script'), ('dismiss', 'Dismissed the case'), ('undo', 'Undid an action')], max_length=20)),
                ('moderator_name', models.CharField(max_length=150)),
                ('detail', models.TextField(blank=True)),
                ('reason', models.TextField(blank=True)),
                ('shown_before', models.CharField(max_length=100)),
                ('shown_after', models.CharField(max_length=100)),
                ('changes', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('moderator', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('undoes', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='undone_by', to='ratings.action')),
                ('film', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='actions', to='ratings.film')),
            ],
        ),
        migrations.CreateModel(
            name='Download',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('imdb_datasets', 'IMDb datasets'), ('wikidata', 'Wikidata'), ('omdb', 'OMDb'), ('opensubtitles', 'OpenSubtitles'), ('subdl', 'SubDL'), ('imdb', 'IMDb crawler')], max_length=20)),
                ('name', models.CharField(max_length=255)),
                ('state', models.CharField(choices=[('started', 'Started'), ('stored', 'Stored'), ('refused', 'Refused'), ('failed', 'Failed')], default='started', max_length=7)),
                ('note', models.TextField(blank=True)),
                ('fault', models.CharField(blank=True, choices=[('found', 'Found'), ('missing', 'Nothing found'), ('not_english', 'Not in English'), ('too_little', 'Too little text'), ('unusable', 'No usable file'), ('waiting', 'Waiting'), ('retrying', 'Retrying'), ('failed', 'Failed'), ('blocked', 'Blocked'), ('bad_key', 'Key refused')], max_length=11)),
                ('files', models.JSONField(editable=False, help_text="The service's id for each part.")),
                ('link', models.TextField(blank=True, editable=False)),
                ('received', models.JSONField(default=list, editable=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('film', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='downloads', to='ratings.film')),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=30)),
                ('key', models.CharField(help_text='What it works on, such as an IMDb id.', max_length=400)),
                ('arguments', models.JSONField(blank=True, default=dict)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='waiting', max_length=7)),
                ('priority', models.IntegerField(default=0, help_text='Higher runs first.')),
                ('run_after', models.DateTimeField(default=django.utils.timezone.now)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('lease', models.UUIDField(editable=False, null=True)),
                ('leased_until', models.DateTimeField(db_index=True, editable=False, null=True)),
                ('note', models.TextField(blank=True, help_text='Its progress, or why it waits or failed.')),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'indexes': [models.Index(fields=['state', 'kind', '-priority', 'id'], name='job_order')],
                'constraints': [models.UniqueConstraint(fields=('kind', 'key'), name='job_once')],
            },
        ),
        migrations.CreateModel(
            name='Pin',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('service', models.CharField(blank=True, help_text='Empty for every service.', max_length=20)),
                ('service_id', models.CharField(blank=True, max_length=100)),
                ('title', models.CharField(blank=True, help_text='Used if the card has no id.', max_length=300)),
                ('found_by', models.CharField(db_index=True, editable=False, max_length=120)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('film', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pins', to='ratings.film')),
                ('moderator', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model', models.CharField(max_length=60)),
                ('status', models.CharField(choices=[('rated', 'Rated'), ('abstained', 'Abstained'), ('error', 'Error')], max_length=9)),
                ('rating', models.CharField(blank=True, choices=[('G', 'G'), ('PG', 'PG'), ('PG-13', 'PG-13'), ('R', 'R'), ('NC-17', 'NC-17')], max_length=5)),
                ('ceiling', models.CharField(blank=True, choices=[('G', 'G'), ('PG', 'PG'), ('PG-13', 'PG-13'), ('R', 'R'), ('NC-17', 'NC-17')], max_length=5)),
                ('topics', models.JSONField(blank=True, null=True)),
                ('topic_ceilings', models.JSONField(blank=True, null=True)),
                ('details', models.JSONField()),
                ('made_at', models.DateTimeField(auto_now=True)),
                ('film', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='ratings.film')),
            ],
        ),
        migrations.AddField(
            model_name='film',
            name='prediction',
            field=models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='ratings.prediction'),
        ),
        migrations.CreateModel(
            name='Script',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(help_text="A service's name, import or upload.", max_length=40)),
                ('file_name', models.CharField(blank=True, max_length=255)),
                ('compressed', models.BinaryField()),
                ('checksum', models.CharField(editable=False, max_length=64)),
                ('rejected', models.BooleanField(default=False, help_text='Kept, but never shown or rated.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('film', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scripts', to='ratings.film')),
            ],
        ),
        migrations.AddField(
            model_name='prediction',
            name='script',
            field=models.ForeignKey(blank=True, help_text='Empty for a prediction imported from another Matinee.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='ratings.script'),
        ),
        migrations.CreateModel(
            name='ServiceId',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('service', models.CharField(max_length=20)),
                ('service_id', models.CharField(max_length=100)),
                ('source', models.CharField(default='admin', editable=False, max_length=100)),
                ('rejected', models.BooleanField(default=False, help_text='Never used for matching. Unlike deleting, this outlasts the next import.')),
                ('film', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='service_ids', to='ratings.film')),
            ],
        ),
        migrations.CreateModel(
            name='Verdict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rating', models.CharField(blank=True, choices=[('G', 'G'), ('PG', 'PG'), ('PG-13', 'PG-13'), ('R', 'R'), ('NC-17', 'NC-17')], help_text='Empty if the verdict only sets aside the certificate.', max_length=5)),
                ('ceiling', models.CharField(blank=True, choices=[('G', 'G'), ('PG', 'PG'), ('PG-13', 'PG-13'), ('R', 'R'), ('NC-17', 'NC-17')], help_text='Empty means the same as the rating.', max_length=5)),
                ('sets_aside_certificate', models.BooleanField(default=False)),
                ('reason', models.TextField(blank=True)),
                ('imported', models.BooleanField(default=False, help_text='Came from another Matinee.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('film', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='ratings.film')),
                ('moderator', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='film',
            name='verdict',
            field=models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='ratings.verdict'),
        ),
        migrations.CreateModel(
            name='Report',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('too_low', 'Too low'), ('too_high', 'Too high'), ('wrong_film', 'Wrong film')], max_length=10)),
                ('note', models.TextField(blank=True)),
                ('title', models.CharField(blank=True, max_length=300, verbose_name='title on the card')),
                ('service', models.CharField(blank=True, max_length=20)),
                ('service_id', models.CharField(blank=True, max_length=100)),
                ('count', models.PositiveIntegerField(default=1, verbose_name='times sent')),
                ('last_sent_on', models.DateField(default=django.utils.timezone.localdate)),
                ('is_open', models.BooleanField(db_index=True, default=True)),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='reports', to='ratings.case')),
            ],
        ),
        migrations.CreateModel(
            name='Flag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('low_confidence', 'Low confidence'), ('scripts_disagree', 'Scripts disagree'), ('far_from_label', 'Far from its TV rating'), ('far_from_guide', 'Far from the Parents Guide'), ('mild_horror', 'Mild for a horror film'), ('ceiling_dropped', 'Ceiling dropped'), ('above_verdict', 'Stricter than the verdict')], max_length=20)),
                ('facts', models.CharField(help_text='What it rests on. New facts raise it anew.', max_length=200)),
                ('detail', models.TextField()),
                ('raised_at', models.DateTimeField(auto_now_add=True)),
                ('is_open', models.BooleanField(default=True)),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='flags', to='ratings.case')),
            ],
        ),
        migrations.CreateModel(
            name='Demand',
            fields=[
                ('film', models.OneToOneField(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='demand', serialize=False, to='ratings.film')),
                ('lookups', models.PositiveIntegerField(default=0, help_text='At most one in ten minutes counts.')),
                ('seen_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('asked', models.BooleanField(default=False, help_text='Somebody is waiting for this film.')),
                ('wants_script', models.BooleanField(default=False, help_text='Even though it has an answer.')),
                ('share', models.PositiveSmallIntegerField(choices=[(0, 'Spare'), (1, 'Common'), (2, 'Reserved')], default=0)),
                ('queued', models.BooleanField(default=False, help_text='The dispatcher has seen it.')),
                ('expected_at', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('queued', False)), fields=['-asked', 'film'], name='demand_to_queue')],
            },
        ),
        migrations.CreateModel(
            name='Alias',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=300)),
                ('key', models.CharField(editable=False, max_length=120)),
                ('source', models.CharField(default='admin', editable=False, max_length=100)),
                ('other_kind', models.CharField(blank=True, editable=False, max_length=6)),
                ('rejected', models.BooleanField(default=False, help_text='Never used for matching. Unlike deleting, this outlasts the next import.')),
                ('film', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='aliases', to='ratings.film')),
            ],
            options={
                'verbose_name_plural': 'aliases',
                'indexes': [models.Index(fields=['key'], name='alias_by_key')],
                'constraints': [models.UniqueConstraint(fields=('film', 'title', 'other_kind'), name='alias_once')],
            },
        ),
        migrations.CreateModel(
            name='Check',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('imdb_datasets', 'IMDb datasets'), ('wikidata', 'Wikidata'), ('omdb', 'OMDb'), ('opensubtitles', 'OpenSubtitles'), ('subdl', 'SubDL'), ('imdb', 'IMDb crawler')], max_length=20)),
                ('outcome', models.CharField(choices=[('found', 'Found'), ('missing', 'Nothing found'), ('not_english', 'Not in English'), ('too_little', 'Too little text'), ('unusable', 'No usable file'), ('waiting', 'Waiting'), ('retrying', 'Retrying'), ('failed', 'Failed'), ('blocked', 'Blocked'), ('bad_key', 'Key refused')], max_length=11)),
                ('note', models.TextField(blank=True)),
                ('failures', models.PositiveSmallIntegerField(default=0, help_text='In a row.')),
                ('checked_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('again_at', models.DateTimeField(help_text='The source is not asked again before this.')),
                ('film', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='checks', to='ratings.film')),
            ],
            options={
                'verbose_name': 'source check',
                'constraints': [models.UniqueConstraint(fields=('film', 'source'), name='check_once')],
            },
        ),
        migrations.CreateModel(
            name='ModelVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('folder', models.CharField(blank=True, help_text="Under the data folder's models/. Empty for the model shipped with Matinee.", max_length=100, unique=True)),
                ('is_active', models.BooleanField(default=False)),
                ('activated_at', models.DateTimeField(blank=True, null=True)),
                ('seen_films', models.JSONField(blank=True, help_text='What it was trained on, if this server trained it.', null=True)),
                ('comparison', models.JSONField(blank=True, help_text='The latest, as a ratings.retraining.comparing.Comparison.', null=True)),
                ('replaced', models.ForeignKey(blank=True, help_text='The model that was active before it, to which rolling back returns.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='ratings.modelversion')),
            ],
            options={
                'verbose_name': 'model',
                'constraints': [models.UniqueConstraint(condition=models.Q(('is_active', True)), fields=('is_active',), name='one_active_model')],
            },
        ),
        migrations.AddConstraint(
            model_name='script',
            constraint=models.UniqueConstraint(fields=('film', 'checksum'), name='script_once'),
        ),
        migrations.AddConstraint(
            model_name='prediction',
            constraint=models.UniqueConstraint(fields=('script', 'model'), name='prediction_once'),
        ),
        migrations.AddConstraint(
            model_name='serviceid',
            constraint=models.UniqueConstraint(fields=('service_id', 'service', 'film'), name='service_id_once'),
        ),
        migrations.AddIndex(
            model_name='film',
            index=models.Index(fields=['-votes', 'imdb_id', 'key'], name='film_by_votes'),
        ),
        migrations.AddIndex(
            model_name='film',
            index=models.Index(fields=['key'], name='film_by_key'),
        ),
        migrations.AddIndex(
            model_name='film',
            index=models.Index(condition=models.Q(('certificate__gt', ''), ('label__gt', ''), ('prediction__isnull', False), ('verdict__isnull', False), _connector='OR'), fields=['-votes', 'imdb_id', 'kind', 'certificate', 'label', 'prediction', 'verdict', 'guide_levels'], name='answered_by_votes'),
        ),
        migrations.AddConstraint(
            model_name='flag',
            constraint=models.UniqueConstraint(fields=('case', 'kind', 'facts'), name='flag_once'),
        ),
    ]
