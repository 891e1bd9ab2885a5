import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import accounts.policies


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_clients"),
        ("memories", "0005_scans"),
    ]

    operations = [
        migrations.AlterField(
            model_name="source",
            name="kind",
            field=models.TextField(
                choices=[
                    ("message", "Message"),
                    ("title", "Title"),
                    ("document", "Document"),
                    ("attachment", "Attachment"),
                ],
                default="message",
            ),
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "source",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        serialize=False,
                        to="memories.source",
                    ),
                ),
                ("message_id", models.UUIDField(db_index=True, null=True)),
                ("outline", models.JSONField(default=list)),
                (
                    "blank_pages",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), default=list, size=None
                    ),
                ),
                ("photo", models.BinaryField(default=b"")),
                ("was_seen", models.BooleanField(null=True)),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.space"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [
                    accounts.policies.SpacePolicy(name="memories_attachment_policy"),
                    accounts.policies.HangsOn(field="source", name="attachment_on_source"),
                ],
            },
        ),
    ]
