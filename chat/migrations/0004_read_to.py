from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("chat", "0003_client_key")]
    operations = [migrations.AddField("conversation", "read_to", models.JSONField(default=dict, db_default={}))]
