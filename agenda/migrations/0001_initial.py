import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import accounts.policies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0005_clients"),
    ]

    operations = [
        migrations.CreateModel(
            name="NoticeService",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.TextField()),
                ("url", models.TextField()),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.workspace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="NoticeAddress",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("to", models.TextField()),
                ("with_words", models.BooleanField(default=True)),
                ("failed_at", models.DateTimeField(null=True)),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.space"
                    ),
                ),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agenda.noticeservice"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="CalendarAddress",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("label", models.TextField()),
                ("digest", models.TextField()),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.space"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [accounts.policies.SpacePolicy(name="agenda_calendaraddress_policy")],
            },
        ),
        migrations.AddConstraint(
            model_name="noticeservice",
            constraint=accounts.policies.WorkspacePolicy(name="agenda_noticeservice_policy"),
        ),
        migrations.AddConstraint(
            model_name="noticeaddress",
            constraint=accounts.policies.SpacePolicy(name="agenda_noticeaddress_policy"),
        ),
    ]
