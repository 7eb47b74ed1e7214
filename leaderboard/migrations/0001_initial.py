import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("portal", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "command",
                    models.TextField(blank=True, help_text="A shell line. Without one, it is the built-in agent."),
                ),
                ("endpoint", models.CharField(blank=True, help_text="openai/NAME or anthropic/NAME.", max_length=100)),
                ("max_seconds", models.PositiveIntegerField(blank=True, null=True)),
                ("max_steps", models.PositiveIntegerField(blank=True, null=True)),
                ("max_cost_usd", models.FloatField(blank=True, null=True)),
                ("context_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("text_only", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Campaign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "set",
                    models.CharField(blank=True, choices=[("public", "Public"), ("private", "Private")], max_length=10),
                ),
                (
                    "tier",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("near-term", "Near-Term"),
                            ("full-spectrum", "Full-Spectrum"),
                            ("last-exam", "Last-Exam"),
                        ],
                        max_length=20,
                    ),
                ),
                ("repeats", models.PositiveSmallIntegerField(default=1)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("cancelled_at", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="campaigns", to="leaderboard.agent"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("harness", models.CharField(max_length=100)),
                ("model", models.CharField(max_length=100)),
                ("effort", models.CharField(blank=True, max_length=50)),
                ("organisation", models.CharField(blank=True, max_length=150)),
                (
                    "trust",
                    models.CharField(
                        choices=[("run-here", "Run here"), ("graded-here", "Graded here"), ("reported", "Reported")],
                        default="graded-here",
                        max_length=20,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("withdrawal_reason", models.TextField(blank=True, help_text="Public.")),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("cost_usd", models.FloatField(null=True)),
                ("seconds", models.FloatField(null=True)),
                ("tokens", models.PositiveBigIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "output",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="portal.folder"
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="attempts", to="portal.variant"
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="attempts", to="leaderboard.entry"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="agent",
            name="entry",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="agent", to="leaderboard.entry"
            ),
        ),
        migrations.CreateModel(
            name="Grade",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "score",
                    models.FloatField(
                        help_text="Null only where an imported run had none; that counts as 0.", null=True
                    ),
                ),
                ("result", models.JSONField(help_text="The evaluator's, which may quote the answer key.", null=True)),
                ("failed_checks", models.JSONField(default=list, help_text="Their names, copied out of the result.")),
                (
                    "ruling",
                    models.TextField(blank=True, help_text="Why an operator gave 0 where the grader gave nothing."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="grades", to="leaderboard.attempt"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="grades", to="portal.taskversion"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reason", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("upheld", models.BooleanField(help_text="Null until it is answered.", null=True)),
                ("answer", models.TextField(blank=True)),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "answered_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="disputes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "grade",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="dispute", to="leaderboard.grade"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ImportedAgent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64, unique=True)),
                ("label", models.CharField(help_text="The agent's id in its experiment.", max_length=100)),
                ("named", models.BooleanField(help_text="False until a run.json has given the entry's names in full.")),
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imported_agent",
                        to="leaderboard.entry",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OwedGrade",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "failed",
                    models.BooleanField(default=False, help_text="Our side has broken at least once while grading it."),
                ),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="owed_grades",
                        to="leaderboard.attempt",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="portal.job"),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="owed_grades", to="portal.taskversion"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PlannedAttempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("set", models.CharField(choices=[("public", "Public"), ("private", "Private")], max_length=10)),
                ("repeat", models.PositiveSmallIntegerField()),
                (
                    "attempt",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="plan",
                        to="leaderboard.attempt",
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="planned", to="leaderboard.campaign"
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="portal.job"
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="portal.variant"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Recording",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "task_path",
                    models.CharField(help_text="CLUSTER/NAME, as the ALE harness names a task.", max_length=255),
                ),
                ("variant_index", models.PositiveIntegerField()),
                ("started_at", models.DateTimeField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("completed", "Finished"),
                            ("timeout", "Ran out of budget"),
                            ("failed", "Ended in an error"),
                            ("cancelled", "Cut short"),
                        ],
                        max_length=20,
                    ),
                ),
                ("problem", models.TextField(blank=True, help_text="May quote an answer key.")),
                ("published_at", models.DateTimeField(null=True)),
                ("totals", models.JSONField(help_text="The `final_metrics` of the ALE format.", null=True)),
                ("cost_usd", models.FloatField(null=True)),
                ("seconds", models.FloatField(null=True)),
                ("tokens", models.PositiveBigIntegerField(null=True)),
                ("shell_calls", models.PositiveIntegerField(default=0)),
                ("desktop_calls", models.PositiveIntegerField(default=0)),
                ("other_calls", models.PositiveIntegerField(default=0)),
                ("import_key", models.CharField(blank=True, max_length=64, null=True, unique=True)),
                ("reported_score", models.FloatField(null=True)),
                (
                    "evaluated",
                    models.BooleanField(default=True, help_text="False if the run never came as far as its grader."),
                ),
                (
                    "graded_here",
                    models.BooleanField(default=False, help_text="Its output was graded, and its own score set aside."),
                ),
                (
                    "replaced",
                    models.BooleanField(
                        default=False, help_text="It gave no score, and another run stands in its place."
                    ),
                ),
                (
                    "attempt",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recording",
                        to="leaderboard.attempt",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="recordings", to="leaderboard.entry"
                    ),
                ),
                (
                    "files",
                    models.ForeignKey(
                        help_text="The trajectory.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="portal.folder",
                    ),
                ),
                (
                    "output",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="portal.folder"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recordings",
                        to="portal.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Diagnosis",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("wrong-strategy", "Wrong strategy"),
                            ("gave-up", "Gave up"),
                            ("domain-knowledge", "Domain knowledge"),
                            ("hallucination", "Hallucination"),
                            ("output-format", "Output format"),
                            ("implementation-bug", "Implementation bug"),
                            ("desktop-interaction", "Desktop interaction"),
                        ],
                        max_length=30,
                    ),
                ),
                ("note", models.TextField(blank=True, help_text="For staff: it may quote the answer key.")),
                ("model", models.CharField(blank=True, max_length=200)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="portal.job"
                    ),
                ),
                (
                    "recording",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="diagnosis",
                        to="leaderboard.recording",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "diagnoses",
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(db_index=False, max_length=60, unique=True)),
                ("name", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[("graded", "Graded"), ("reported", "Reported")], default="graded", max_length=10
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(
                        help_text="Its place in this site's own series, whose last is the current release.",
                        null=True,
                        unique=True,
                    ),
                ),
                (
                    "tier_sizes",
                    models.JSONField(default=dict, help_text="Of a reported release: tasks by tier, and `overall`."),
                ),
                ("digest", models.CharField(blank=True, help_text="Of the seals of its private tasks.", max_length=64)),
                ("canary", models.CharField(blank=True, max_length=100)),
                ("seed", models.CharField(blank=True, help_text="Of the rotation that made it.", max_length=100)),
                ("changelog", models.TextField(blank=True, help_text="Public, in Markdown.")),
                ("credit", models.TextField(blank=True)),
                ("credit_url", models.URLField(blank=True)),
                ("published_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "published_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Participation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("set", models.CharField(choices=[("public", "Public"), ("private", "Private")], max_length=10)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participations",
                        to="leaderboard.entry",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participations",
                        to="leaderboard.release",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Listing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("set", models.CharField(choices=[("public", "Public"), ("private", "Private")], max_length=10)),
                ("tiers", models.JSONField(default=list, help_text="Any number of tier slugs.")),
                (
                    "work",
                    models.CharField(help_text="The digest of all that the agent sees of this version.", max_length=64),
                ),
                (
                    "salt",
                    models.CharField(
                        blank=True, help_text="Of a private task's seal. Only auditors get it.", max_length=32
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="listings", to="portal.task"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="listings", to="portal.taskversion"
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="listings", to="leaderboard.release"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="campaign",
            name="release",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="campaigns", to="leaderboard.release"
            ),
        ),
        migrations.CreateModel(
            name="Board",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("set", models.CharField(choices=[("public", "Public"), ("private", "Private")], max_length=10)),
                ("revision", models.PositiveBigIntegerField(default=0)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("sizes", models.JSONField(help_text="How many tasks each published slice has.")),
                ("members", models.JSONField(default=dict, help_text="The positions of each published slice's tasks.")),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="boards", to="leaderboard.release"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="attempt",
            name="release",
            field=models.ForeignKey(
                help_text="What it was made for.",
                on_delete=django.db.models.deletion.PROTECT,
                related_name="attempts",
                to="leaderboard.release",
            ),
        ),
        migrations.CreateModel(
            name="RunImport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "upload_key",
                    models.CharField(help_text="The id of its upload, which it outlives.", max_length=200, unique=True),
                ),
                ("file_name", models.CharField(blank=True, max_length=255)),
                ("report", models.JSONField(null=True)),
                ("problem", models.TextField(blank=True, help_text="Why it was refused.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="run_imports",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="portal.job"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("waiting", models.TextField(blank=True, help_text="Why it is unranked. It then has no figures.")),
                ("achieved_at", models.DateTimeField(help_text="When its latest attempt was made.", null=True)),
                (
                    "read_at",
                    models.DateTimeField(default=django.utils.timezone.now, help_text="When its grades were read."),
                ),
                ("figures", models.JSONField(default=dict, help_text="By tier and subset, then by cluster.")),
                ("by_task", models.JSONField(default=list, help_text="Of a private set, these are never shown.")),
                (
                    "board",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="standings", to="leaderboard.board"
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="standings", to="leaderboard.entry"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("set", models.CharField(choices=[("public", "Public"), ("private", "Private")], max_length=10)),
                ("key", models.CharField(help_text="The id of its upload, which it outlives.", max_length=200)),
                ("file_name", models.CharField(blank=True, max_length=255)),
                (
                    "digest",
                    models.CharField(blank=True, help_text="Of the outputs, however they were zipped.", max_length=64),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("reading", "Being read"),
                            ("checked", "Checked, not submitted"),
                            ("refused", "Refused"),
                            ("duplicate", "Already submitted"),
                            ("accepted", "Accepted"),
                        ],
                        default="reading",
                        max_length=20,
                    ),
                ),
                ("findings", models.JSONField(help_text="What the check found.", null=True)),
                ("problem", models.TextField(blank=True, help_text="Why it was refused.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("submitted_at", models.DateTimeField(null=True)),
                (
                    "archive",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="portal.blob"
                    ),
                ),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="leaderboard.entry"
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="portal.job"
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="duplicates",
                        to="leaderboard.submission",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="leaderboard.release",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="attempt",
            name="submission",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="attempts",
                to="leaderboard.submission",
            ),
        ),
        migrations.AddConstraint(
            model_name="grade",
            constraint=models.UniqueConstraint(fields=("attempt", "version"), name="one_grade_by_a_version"),
        ),
        migrations.AddConstraint(
            model_name="owedgrade",
            constraint=models.UniqueConstraint(fields=("attempt", "version"), name="one_grade_owed_by_a_version"),
        ),
        migrations.AddIndex(
            model_name="recording",
            index=models.Index(fields=["task_path", "entry"], name="recordings_of_a_task"),
        ),
        migrations.AddConstraint(
            model_name="participation",
            constraint=models.UniqueConstraint(fields=("entry", "release", "set"), name="one_participation_in_a_set"),
        ),
        migrations.AddConstraint(
            model_name="listing",
            constraint=models.UniqueConstraint(fields=("release", "task"), name="one_listing_of_a_task"),
        ),
        migrations.AddConstraint(
            model_name="board",
            constraint=models.UniqueConstraint(fields=("release", "set"), name="one_board_for_a_set"),
        ),
        migrations.AddConstraint(
            model_name="standing",
            constraint=models.UniqueConstraint(fields=("board", "entry"), name="one_standing_on_a_board"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(fields=("entry", "release", "set", "key"), name="one_submission_a_key"),
        ),
    ]
