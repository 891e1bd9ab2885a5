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
        ("memories", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.TextField(
                        choices=[("private", "Private"), ("group", "Group"), ("temporary", "Temporary")],
                        default="private",
                    ),
                ),
                ("persona_id", models.UUIDField(default=uuid.UUID("00000000-0000-0000-0000-000000000001"))),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("next_position", models.IntegerField(default=0)),
                ("distill", models.BooleanField(default=True)),
                ("reads_memory", models.BooleanField(default=True)),
                ("always_answers", models.BooleanField(default=False)),
                (
                    "pinned_by",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                (
                    "archived_by",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.space"
                    ),
                ),
                (
                    "starter",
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
            name="Instructions",
            fields=[
                (
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("call_me", models.TextField(default="")),
                ("reply_language", models.TextField(default="")),
                ("standing", models.TextField(default="")),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.space"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Message",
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
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("done", "Done"),
                            ("writing", "Writing"),
                            ("stopped", "Stopped"),
                            ("failed", "Failed"),
                        ],
                        default="done",
                    ),
                ),
                ("error", models.TextField(default="")),
                ("verdict", models.TextField(default="")),
                ("not_from_memory", models.BooleanField(default=False)),
                ("offers_forgetting", models.BooleanField(default=False)),
                ("read_in_part", models.BooleanField(default=False)),
                ("cut_off", models.BooleanField(default=False)),
                ("first_token_ms", models.IntegerField(null=True)),
                (
                    "conversation",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="messages",
                        to="chat.conversation",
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
            },
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["space", "-updated_at"], name="conversation_by_time"),
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=accounts.policies.SpacePolicy(name="chat_conversation_policy"),
        ),
        migrations.AddConstraint(
            model_name="instructions",
            constraint=accounts.policies.SpacePolicy(name="chat_instructions_policy"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=accounts.policies.SpacePolicy(name="chat_message_policy"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=accounts.policies.HangsOn(field="source", name="message_on_source"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=accounts.policies.HangsOn(field="conversation", name="message_on_conversation"),
        ),
    ]
