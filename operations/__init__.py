"""Running an installation: its folders, PostgreSQL, backups, the doctor, evaluation and the demo."""
