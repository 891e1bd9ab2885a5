from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0003_keeping_up"),
    ]

    operations = [
        migrations.AddField(
            model_name="record",
            name="client",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="source",
            name="ask_first",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="source",
            name="client",
            field=models.TextField(db_default="", default=""),
        ),
    ]
