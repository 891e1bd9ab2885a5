from django.db import migrations

# The trigger is deferred to the commit, so that the chain's lock is the last that a transaction takes, and cannot
# deadlock. It runs as the table's owner, since the app's role may only insert.
CHAIN = """
CREATE FUNCTION audit_digest(previous text, entry accounts_auditentry) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT encode(sha256(convert_to(jsonb_build_array(
        previous, entry.number, entry.id, entry.workspace_id, extract(epoch FROM entry.created_at),
        entry.actor_id, entry.action, entry.target_id, entry.details
    )::text, 'UTF8')), 'hex')
$$;

CREATE FUNCTION chain_audit_entry() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    latest accounts_auditentry;
BEGIN
    PERFORM set_config('natmem.workspace', NEW.workspace_id::text, true);
    PERFORM pg_advisory_xact_lock(hashtextextended(NEW.workspace_id::text, 0));
    SELECT * INTO latest FROM accounts_auditentry
        WHERE workspace_id = NEW.workspace_id AND number IS NOT NULL ORDER BY number DESC LIMIT 1;
    NEW.number := coalesce(latest.number, 0) + 1;
    UPDATE accounts_auditentry SET number = NEW.number, digest = audit_digest(coalesce(latest.digest, ''), NEW)
        WHERE id = NEW.id;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER chain AFTER INSERT ON accounts_auditentry DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION chain_audit_entry();
"""


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [migrations.RunSQL([CHAIN], "DROP FUNCTION chain_audit_entry, audit_digest CASCADE")]
