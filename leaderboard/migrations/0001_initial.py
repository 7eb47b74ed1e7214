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
