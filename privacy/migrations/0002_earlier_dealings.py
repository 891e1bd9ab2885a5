from django.db import migrations

# Resets and downloads were only in the audit log, from which members are now told of them.
NOTICES = """
INSERT INTO accounts_notice (id, created_at, workspace_id, member_id, action, by_id, target_id, reason)
SELECT entry.id, entry.created_at, entry.workspace_id, member.id,
    CASE action WHEN 'request.copy' THEN 'member.export' ELSE action END, actor_id, member.id, ''
FROM accounts_auditentry entry JOIN accounts_member member ON member.id = entry.target_id
WHERE entry.workspace_id = %s AND action IN ('member.reset_link', 'request.copy')
    AND actor_id <> member.id AND member.password NOT LIKE '!%%'
"""
# A member who was erased under a hold and then reactivated keeps the account, and all that they have added since.
RETURNED = """
UPDATE privacy_privacyrequest SET keeps_account = true
WHERE workspace_id = %s AND kind = 'erasure' AND started_at IS NOT NULL
    AND member_id IN (SELECT id FROM accounts_member WHERE is_active)
"""


def bring_up_to_date(apps, schema_editor):
    for workspace_id in (
        apps.get_model("accounts", "Workspace")
        .objects.using(schema_editor.connection.alias)
        .values_list("id", flat=True)
    ):
        schema_editor.execute("SELECT set_config('natmem.workspace', %s, true)", [str(workspace_id)])
        for statement in (NOTICES, RETURNED):
            schema_editor.execute(statement, [str(workspace_id)])


class Migration(migrations.Migration):
    dependencies = [("privacy", "0001_initial"), ("accounts", "0004_notices_and_second_factors")]
    operations = [migrations.RunPython(bring_up_to_date)]
