from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_notices_and_second_factors"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="ask_first",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="token",
            name="persona_id",
            field=models.UUIDField(null=True),
        ),
    ]
