import uuid

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.TextField()),
                (
                    "lane",
                    models.TextField(
                        choices=[
                            ("indexing", "Indexing"),
                            ("distilling", "Distilling"),
                            ("importing", "Importing"),
                            ("upkeep", "Upkeep"),
                        ]
                    ),
                ),
                ("workspace_id", models.UUIDField(null=True)),
                ("space_id", models.UUIDField(null=True)),
                ("member_id", models.UUIDField(db_index=True, null=True)),
                ("target_id", models.UUIDField(db_index=True, null=True)),
                (
                    "state",
                    models.TextField(
                        choices=[("waiting", "Waiting"), ("running", "Running"), ("failed", "Failed")],
                        default="waiting",
                    ),
                ),
                ("run_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.IntegerField(default=0)),
                ("deaths", models.IntegerField(default=0)),
                ("error", models.TextField(default="")),
            ],
            options={
                "indexes": [models.Index(fields=["lane", "run_at"], name="job_due")],
            },
        ),
    ]
