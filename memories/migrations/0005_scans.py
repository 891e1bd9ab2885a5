import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import accounts.policies


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_notices_and_second_factors"),
        ("memories", "0004_clients"),
    ]

    operations = [
        migrations.AddField(
            model_name="document",
            name="blank_pages",
            field=django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), default=list, size=None),
        ),
        migrations.AddField(
            model_name="document",
            name="digest",
            field=models.TextField(default=""),
        ),
        migrations.CreateModel(
            name="Scan",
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
                ("file", models.BinaryField()),
                ("pages_left", django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), size=None)),
                ("page_count", models.IntegerField()),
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
                    accounts.policies.SpacePolicy(name="memories_scan_policy"),
                    accounts.policies.HangsOn(field="source", name="scan_on_source"),
                ],
            },
        ),
    ]
