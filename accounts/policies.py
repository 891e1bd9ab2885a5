"""Row-level security and same-space foreign keys, as constraints that a model declares and a migration applies."""

from typing import Any

from django.db import models

# A setting reads as an empty string, not as null, once its transaction has ended.
IN_SPACES = "space_id = ANY ((SELECT NULLIF(current_setting('natmem.spaces', true), ''))::uuid[])"
IN_WORKSPACE = "workspace_id = (SELECT NULLIF(current_setting('natmem.workspace', true), ''))::uuid"


class DatabaseRule(models.BaseConstraint):
    """A rule that PostgreSQL alone enforces. It is applied last, when every table and column exists."""

    def statement(self, model: Any) -> str:
        raise NotImplementedError

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        schema_editor.deferred_sql.append(self.statement(model))

    create_sql = constraint_sql

    def validate(self, *args: Any, **kwargs: Any) -> None:
        return

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DatabaseRule) and self.deconstruct() == other.deconstruct()


class SpacePolicy(DatabaseRule):
    """Only rows of the spaces in force can be read or written, even by the table's owner."""

    condition = IN_SPACES

    def statement(self, model: Any) -> str:
        table = model._meta.db_table
        return (
            f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; "
            f"CREATE POLICY {self.name} ON {table} USING ({self.condition})"
        )

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"DROP POLICY {self.name} ON {model._meta.db_table}"


class WorkspacePolicy(SpacePolicy):
    condition = IN_WORKSPACE


class HangsOn(DatabaseRule):
    """The row lies in the space of the row that `field` points to, moves with it, and is deleted with it.

    A plain foreign key is checked past row-level security, so it could point into another member's space.
    """

    def __init__(self, *, field: str, name: str) -> None:
        super().__init__(name=name)
        self.field = field

    def statement(self, model: Any) -> str:
        field = model._meta.get_field(self.field)
        parent, key = field.related_model._meta.db_table, field.target_field.column
        return (
            f"CREATE UNIQUE INDEX IF NOT EXISTS {parent}_with_space ON {parent} ({key}, space_id); "
            f"ALTER TABLE {model._meta.db_table} ADD CONSTRAINT {self.name} FOREIGN KEY ({field.column}, space_id) "
            f"REFERENCES {parent} ({key}, space_id) ON DELETE CASCADE ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED"
        )

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"ALTER TABLE {model._meta.db_table} DROP CONSTRAINT {self.name}"

    def deconstruct(self) -> Any:
        path, args, kwargs = super().deconstruct()
        return path, args, kwargs | {"field": self.field}
