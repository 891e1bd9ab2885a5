from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_clients"),
        ("memories", "0007_agenda"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="record",
            name="split_from",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="record",
            name="split_to",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AlterField(
            model_name="record",
            name="category",
            field=models.TextField(
                choices=[
                    ("identity", "Identity"),
                    ("preference", "Preferences"),
                    ("prohibition", "Things to avoid"),
                    ("relationship", "Relationships"),
                    ("project", "Projects"),
                    ("event", "Events"),
                    ("promise", "Promises"),
                    ("list", "Lists"),
                ],
                default="",
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("called", ""), _negated=True), fields=["space"], name="record_nicknamed"
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("split_to", ""), _negated=True), fields=["space"], name="record_split"
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("category", "list")), fields=["space", "status"], name="record_listed"
            ),
        ),
    ]
