from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("chat", "0004_read_to")]
    operations = [migrations.AddField("message", "answer_in", models.UUIDField(null=True))]
