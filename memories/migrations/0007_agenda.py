from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_clients"),
        ("memories", "0006_attachments"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="record",
            name="ends_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="record",
            name="noticed_for",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="record",
            name="recurrence",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="record",
            name="remind_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="record",
            name="starts_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="record",
            name="zone",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("ends_at__isnull", False)), fields=["space", "ends_at"], name="record_dated"
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("recurrence", ""), _negated=True), fields=["space"], name="record_recurring"
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(condition=models.Q(("promise", "open")), fields=["space", "due_at"], name="record_owed"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("remind_at__isnull", False)), fields=["remind_at"], name="record_reminding"
            ),
        ),
    ]
