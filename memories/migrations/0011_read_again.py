from django.db import migrations, models


def ask_for_the_job(apps, editor):
    jobs = apps.get_model("jobs", "Job").objects.using(editor.connection.alias)
    jobs.create(kind="index.read_all_again", lane="indexing")


class Migration(migrations.Migration):
    """The tokeniser now folds Traditional Chinese, and the cues have changed."""

    dependencies = [("jobs", "0001_initial"), ("memories", "0010_withheld")]
    operations = [
        # Row-level security would hide the rows from an update, but a new column's default reaches them all.
        migrations.AddField("storedreading", "is_stale", models.BooleanField(default=True, db_default=True)),
        migrations.AlterField("storedreading", "is_stale", models.BooleanField(default=False, db_default=False)),
        migrations.AddIndex(
            "storedreading", models.Index(fields=["space"], condition=models.Q(is_stale=True), name="reading_stale")
        ),
        migrations.RunPython(ask_for_the_job, migrations.RunPython.noop),
    ]
