"""Gives the facts that are already stored their place on the agenda."""

from zoneinfo import ZoneInfo

from django.db import migrations

from memories.language.schedules import facts


def date_facts(apps, editor):
    alias = editor.connection.alias
    members = apps.get_model("accounts", "Member").objects.using(alias)
    records = apps.get_model("memories", "Record").objects.using(alias)
    zones = {each: ZoneInfo(name) for each, name in members.values_list("id", "time_zone")}
    # With an outside database, row-level security holds for the owner too.
    put_in_force = "SELECT set_config(%s, %s, true)"
    for workspace_id in apps.get_model("accounts", "Workspace").objects.using(alias).values_list("id", flat=True):
        editor.execute(put_in_force, ["natmem.workspace", str(workspace_id)])
        spaces = apps.get_model("accounts", "Space").objects.using(alias).filter(workspace_id=workspace_id)
        for space_id in list(spaces.values_list("id", flat=True)):
            editor.execute(put_in_force, ["natmem.spaces", f"{{{space_id}}}"])
            found = list(records.filter(space_id=space_id, kind="fact", starts_at=None))
            facts.date_all(found, lambda fact: zones.get(fact.author_id, ZoneInfo("UTC")))
            dated = [fact for fact in found if fact.starts_at]
            records.bulk_update(dated, [*facts.FIELDS, "due_at"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("memories", "0008_subjects_and_lists")]
    operations = [migrations.RunPython(date_facts, migrations.RunPython.noop)]
