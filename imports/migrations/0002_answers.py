import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("imports", "0001_initial")]

    operations = [
        migrations.RenameField(model_name="import", old_name="as_list", new_name="read_as"),
        # Unlike an update, a change of type reaches the rows of every space.
        migrations.RunSQL(
            "ALTER TABLE imports_import ALTER read_as TYPE text USING CASE WHEN read_as THEN 'list' ELSE '' END",
            "ALTER TABLE imports_import ALTER read_as TYPE boolean USING read_as = 'list'",
            state_operations=[
                migrations.AlterField(model_name="import", name="read_as", field=models.TextField(default=""))
            ],
        ),
        migrations.AddField(model_name="import", name="can_reread", field=models.BooleanField(default=False)),
        migrations.AddField(
            model_name="import",
            name="me",
            field=django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
        ),
    ]
