from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0009_dates_of_facts")]

    operations = [
        migrations.AddField(
            model_name="source",
            name="withheld",
            field=models.JSONField(db_default=models.Value([], models.JSONField()), default=list),
        ),
    ]
