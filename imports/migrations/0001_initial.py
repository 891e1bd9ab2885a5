import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import accounts.policies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Import",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("project_id", models.UUIDField()),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("receiving", "Uploading"),
                            ("reading", "Reading"),
                            ("ready", "Ready to start"),
                            ("running", "Importing"),
                            ("paused", "Paused"),
                            ("done", "Done"),
                            ("failed", "Not imported"),
                            ("cancelled", "Cancelled"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ],
                        default="receiving",
                    ),
                ),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "file_names",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("error", models.TextField(default="")),
                ("date_order", models.TextField(default="")),
                ("as_list", models.BooleanField(default=False)),
                ("language", models.TextField(default="en")),
                ("distill_since", models.DateTimeField(null=True)),
                ("preview", models.JSONField(default=dict)),
                ("report", models.JSONField(default=dict)),
                ("position", models.IntegerField(default=0)),
                (
                    "retries",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), default=list, size=None
                    ),
                ),
                ("total_work", models.BigIntegerField(default=0)),
                ("done_work", models.BigIntegerField(default=0)),
                ("worked_seconds", models.FloatField(default=0)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.space"
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Addition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("conversation_id", models.UUIDField(db_index=True, null=True)),
                (
                    "source_ids",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                (
                    "record_ids",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                ("persona_id", models.UUIDField(null=True)),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.space"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="additions",
                        to="imports.import",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="import",
            constraint=accounts.policies.SpacePolicy(name="imports_import_policy"),
        ),
        migrations.AddConstraint(
            model_name="addition",
            constraint=accounts.policies.SpacePolicy(name="imports_addition_policy"),
        ),
        migrations.AddConstraint(
            model_name="addition",
            constraint=accounts.policies.HangsOn(field="run", name="addition_on_import"),
        ),
    ]
