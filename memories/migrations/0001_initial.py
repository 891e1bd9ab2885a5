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
            name="Source",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.TextField(
                        choices=[("message", "Message"), ("title", "Title"), ("document", "Document")],
                        default="message",
                    ),
                ),
                (
                    "state",
                    models.TextField(
                        choices=[("live", "Live"), ("withdrawn", "Withdrawn"), ("expired", "Expired")], default="live"
                    ),
                ),
                ("text", models.TextField()),
                ("role", models.TextField(choices=[("user", "User"), ("assistant", "Assistant")], default="user")),
                ("speaker", models.TextField(default="")),
                ("said_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("conversation_id", models.UUIDField(null=True)),
                ("position", models.IntegerField(default=0)),
                ("off_record", models.BooleanField(default=False)),
                (
                    "forming",
                    models.TextField(
                        choices=[
                            ("never", "Never"),
                            ("waiting", "Waiting"),
                            ("provisional", "Provisional"),
                            ("done", "Done"),
                        ],
                        default="never",
                    ),
                ),
                ("fingerprint", models.TextField(default="")),
                (
                    "author",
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
            },
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                ("digest", models.TextField(primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="VectorTable",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("embedder", models.TextField(unique=True)),
                ("dimensions", models.IntegerField()),
                ("is_current", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Edge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("made_from", "Made From"),
                            ("copy_of", "Copy Of"),
                            ("shown", "Shown"),
                            ("primed", "Primed"),
                            ("echo_of", "Echo Of"),
                        ]
                    ),
                ),
                ("child_id", models.UUIDField(db_index=True)),
                ("child_space_id", models.UUIDField()),
                ("parent_id", models.UUIDField()),
                ("start", models.IntegerField(null=True)),
                ("end", models.IntegerField(null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("parent_id", "child_id", "kind"), name="one_edge")],
            },
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("utterance", "Said in chat"),
                            ("fact", "Fact"),
                            ("episode", "Episode"),
                            ("summary", "Summary"),
                            ("passage", "Document"),
                        ]
                    ),
                ),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("active", "Current"),
                            ("superseded", "Earlier"),
                            ("retracted", "Never true"),
                            ("quarantined", "Awaiting review"),
                            ("expired", "Expired"),
                            ("restricted", "Restricted"),
                        ],
                        default="active",
                    ),
                ),
                (
                    "origin",
                    models.TextField(
                        choices=[
                            ("verbatim", "Verbatim"),
                            ("person", "Person"),
                            ("rule", "Rule"),
                            ("model", "Model"),
                            ("starter", "Starter"),
                        ]
                    ),
                ),
                ("text", models.TextField()),
                ("said_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("role", models.TextField(choices=[("user", "User"), ("assistant", "Assistant")], default="user")),
                ("speaker", models.TextField(default="")),
                ("conversation_id", models.UUIDField(db_index=True, null=True)),
                ("start", models.IntegerField(default=0)),
                ("cue", models.TextField(default="")),
                ("subject", models.TextField(default="")),
                ("attribute", models.TextField(default="")),
                ("value", models.TextField(default="")),
                (
                    "category",
                    models.TextField(
                        choices=[
                            ("identity", "Identity"),
                            ("preference", "Preferences"),
                            ("prohibition", "Things to avoid"),
                            ("relationship", "Relationships"),
                            ("project", "Projects"),
                            ("event", "Events"),
                            ("promise", "Promises"),
                        ],
                        default="",
                    ),
                ),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("importance", models.FloatField(default=0.5)),
                ("lasting", models.BooleanField(default=True)),
                ("self_view", models.BooleanField(default=False)),
                ("holds_from", models.DateTimeField(null=True)),
                ("holds_until", models.DateTimeField(null=True)),
                (
                    "promise",
                    models.TextField(
                        choices=[("open", "Still to do"), ("kept", "Kept"), ("dropped", "Dropped")], default=""
                    ),
                ),
                ("due_at", models.DateTimeField(null=True)),
                ("pinned", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField(null=True)),
                ("editor_id", models.UUIDField(null=True)),
                ("lineage", models.UUIDField(db_index=True, default=uuid.uuid4)),
                ("superseded_by", models.UUIDField(null=True)),
                ("status_changed_at", models.DateTimeField(null=True)),
                (
                    "review",
                    models.TextField(
                        choices=[
                            ("doubtful", "The words behind this do not clearly say it."),
                            ("starter", "The starter model proposed this, and it is often wrong."),
                            ("asked", "You asked to see everything before it is kept."),
                            ("conflict", "This seems to contradict another memory."),
                            ("revived", "What replaced this is gone. Is this true again?"),
                            ("outdated", "The memory that this was shared from has changed. Is this still true?"),
                        ],
                        default="",
                    ),
                ),
                ("conflicts_with", models.UUIDField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="records",
                        to="memories.source",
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
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "space",
                        "term",
                        "record",
                        "strength",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("term", models.TextField()),
                ("strength", models.FloatField()),
                (
                    "space",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.space",
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.record",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="StoredReading",
            fields=[
                (
                    "record",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="memories.record",
                    ),
                ),
                ("packed", models.TextField()),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.space"
                    ),
                ),
            ],
            options={"abstract": False},
        ),
        migrations.CreateModel(
            name="Backlog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("said_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.space"
                    ),
                ),
                (
                    "record",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.record",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Document",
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
                ("name", models.TextField()),
                ("version", models.IntegerField(default=1)),
                ("outline", models.JSONField(default=list)),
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
            model_name="source",
            index=models.Index(fields=["conversation_id", "position"], name="source_in_conversation"),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(fields=["space", "fingerprint"], name="source_fingerprint"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=accounts.policies.SpacePolicy(name="memories_source_policy"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["space", "kind", "said_at"], name="record_by_kind"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("review", ""), _negated=True), fields=["space", "said_at"], name="record_in_review"
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)), fields=["expires_at"], name="record_expiring"
            ),
        ),
        migrations.AddConstraint(
            model_name="record",
            constraint=accounts.policies.SpacePolicy(name="memories_record_policy"),
        ),
        migrations.AddConstraint(
            model_name="record",
            constraint=accounts.policies.HangsOn(field="source", name="record_on_source"),
        ),
        migrations.AddConstraint(
            model_name="posting",
            constraint=accounts.policies.SpacePolicy(name="memories_posting_policy"),
        ),
        migrations.AddConstraint(
            model_name="posting",
            constraint=accounts.policies.HangsOn(field="record", name="posting_on_record"),
        ),
        migrations.AddConstraint(
            model_name="storedreading",
            constraint=accounts.policies.SpacePolicy(name="memories_storedreading_policy"),
        ),
        migrations.AddConstraint(
            model_name="storedreading",
            constraint=accounts.policies.HangsOn(field="record", name="reading_on_record"),
        ),
        migrations.AddIndex(
            model_name="backlog",
            index=models.Index(fields=["space", "said_at"], name="backlog_by_time"),
        ),
        migrations.AddConstraint(
            model_name="backlog",
            constraint=accounts.policies.SpacePolicy(name="memories_backlog_policy"),
        ),
        migrations.AddConstraint(
            model_name="backlog",
            constraint=accounts.policies.HangsOn(field="record", name="backlog_on_record"),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=accounts.policies.SpacePolicy(name="memories_document_policy"),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=accounts.policies.HangsOn(field="source", name="document_on_source"),
        ),
    ]
