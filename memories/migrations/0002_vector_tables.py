from django.db import migrations

from accounts.policies import IN_SPACES

# The app's role can create no table. This function, which runs as the owner, makes exactly one shape for it.
CREATE = f"""
CREATE EXTENSION IF NOT EXISTS vector;

CREATE FUNCTION create_vector_table(number bigint, dimensions integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $body$
BEGIN
    EXECUTE format($table$
        CREATE TABLE %1$I (
            record_id uuid PRIMARY KEY,
            space_id uuid NOT NULL,
            embedding vector(%2$s) NOT NULL,
            FOREIGN KEY (record_id, space_id) REFERENCES memories_record (id, space_id)
                ON DELETE CASCADE ON UPDATE CASCADE
        );
        CREATE INDEX ON %1$I (space_id);
        ALTER TABLE %1$I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        CREATE POLICY in_spaces ON %1$I USING ({IN_SPACES});
    $table$, 'memories_vector_' || number, dimensions);
END $body$;
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0001_initial")]
    operations = [migrations.RunSQL([CREATE], "DROP FUNCTION create_vector_table")]
