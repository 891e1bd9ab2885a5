import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import accounts.policies


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_audit_chain"),
        ("chat", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedProject",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.TextField()),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.space"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
                "abstract": False,
                "constraints": [accounts.policies.SpacePolicy(name="chat_deletedproject_policy")],
            },
        ),
    ]
