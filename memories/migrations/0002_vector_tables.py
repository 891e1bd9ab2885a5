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
            record_id uuid NOT NULL,
            part smallint NOT NULL,
            space_id uuid NOT NULL,
            in_graph boolean NOT NULL DEFAULT false,
            embedding halfvec(%2$s) STORAGE MAIN NOT NULL,
            PRIMARY KEY (record_id, part),
            FOREIGN KEY (record_id, space_id) REFERENCES memories_record (id, space_id)
                ON DELETE CASCADE ON UPDATE CASCADE
        );
        CREATE INDEX ON %1$I (space_id) WHERE NOT in_graph;
        CREATE INDEX ON %1$I (space_id) WHERE in_graph AND part = 0;
        ALTER TABLE %1$I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        CREATE POLICY in_spaces ON %1$I USING ({IN_SPACES});
    $table$, 'memories_vector_' || number, dimensions);
    -- The most that pgvector can index.
    IF dimensions <= 4000 THEN
        EXECUTE format(
            'CREATE INDEX ON %I USING hnsw (embedding halfvec_ip_ops) WHERE in_graph', 'memories_vector_' || number
        );
    END IF;
END $body$;
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0001_initial")]
    operations = [migrations.RunSQL([CREATE], "DROP FUNCTION create_vector_table")]
