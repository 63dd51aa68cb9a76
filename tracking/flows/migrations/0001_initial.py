import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("composer", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Execution",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=128)),
                ("uid", models.UUIDField(default=uuid.uuid4)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("Running", "Running"),
                            ("Succeeded", "Succeeded"),
                            ("Failed", "Failed"),
                            ("Stopped", "Stopped"),
                            ("TimedOut", "TimedOut"),
                        ],
                        default="Running",
                        max_length=10,
                    ),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_by", models.CharField(max_length=150)),
                ("ended_at", models.DateTimeField(null=True)),
                ("input", models.BinaryField()),
                ("output", models.BinaryField(null=True)),
                ("failure", models.BinaryField(null=True)),
                ("parent_visit", models.PositiveIntegerField(default=0)),
                ("generation", models.PositiveSmallIntegerField(default=0)),
                ("map_state", models.PositiveIntegerField(null=True)),
                ("deadline", models.FloatField(null=True)),
                ("steps", models.PositiveIntegerField(default=0)),
                ("strand_count", models.PositiveIntegerField(default=0)),
                ("event_count", models.PositiveIntegerField(default=0)),
                ("history_size", models.PositiveBigIntegerField(default=0)),
                ("cpu_seconds", models.FloatField(default=0)),
                (
                    "flow",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="executions",
                        to="composer.flow",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="children",
                        to="executions.execution",
                    ),
                ),
                (
                    "root",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="descendants",
                        to="executions.execution",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="executions",
                        to="composer.version",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "default_permissions": ["delete"],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "execution", "number", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("at", models.DateTimeField()),
                ("kind", models.CharField(max_length=20)),
                ("state", models.PositiveIntegerField(null=True)),
                ("visit", models.PositiveIntegerField()),
                ("strand", models.TextField()),
                ("subject", models.TextField()),
                ("details", models.BinaryField()),
                (
                    "execution",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="executions.execution",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Global",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=128)),
                ("value", models.BinaryField()),
                (
                    "execution",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="executions.execution",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Strand",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "execution", "number", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("due", models.FloatField(null=True)),
                ("token", models.CharField(max_length=64, null=True, unique=True)),
                ("awaits_callback", models.BooleanField()),
                ("body", models.BinaryField()),
                (
                    "execution",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="executions.execution",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                ("token", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("ended", models.BooleanField(default=False)),
                (
                    "child",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="watchers",
                        to="executions.execution",
                    ),
                ),
                (
                    "execution",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="executions.execution",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(fields=["flow", "-id"], name="execution_of_flow"),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(fields=["status", "-id"], name="execution_by_status"),
        ),
        migrations.AddConstraint(
            model_name="execution",
            constraint=models.UniqueConstraint(fields=("flow", "name"), name="one_execution_per_name"),
        ),
        migrations.AddConstraint(
            model_name="global",
            constraint=models.UniqueConstraint(fields=("execution", "key"), name="one_global_per_key"),
        ),
        migrations.AddIndex(
            model_name="strand",
            index=models.Index(fields=["execution", "due", "number"], name="strand_due"),
        ),
        migrations.AddIndex(
            model_name="watch",
            index=models.Index(fields=["execution", "ended"], name="watch_ended"),
        ),
    ]
