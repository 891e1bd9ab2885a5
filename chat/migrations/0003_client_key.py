from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0002_deleted_project"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="client_key",
            field=models.TextField(db_default="", default=""),
        ),
    ]
