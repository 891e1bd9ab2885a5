import uuid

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
            name="Persona",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.TextField()),
                ("emoji", models.TextField(default="")),
                ("picture", models.BinaryField(default=bytes)),
                ("identity", models.TextField(default="")),
                ("tone", models.TextField(default="")),
                ("boundaries", models.TextField(default="")),
                ("greeting", models.TextField(default="")),
                ("examples", models.TextField(default="")),
                ("lore", models.JSONField(default=list)),
                ("most_records", models.IntegerField(default=10)),
                ("budget", models.IntegerField(default=1000)),
                ("with_profile", models.BooleanField(default=True)),
                ("with_earlier_values", models.BooleanField(default=True)),
                ("own_memory", models.BooleanField(default=False)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
                "abstract": False,
                "constraints": [accounts.policies.SpacePolicy(name="personas_persona_policy")],
            },
        ),
    ]
