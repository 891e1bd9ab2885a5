from typing import Any

from django.core.management.base import CommandParser
from django.core.management.commands import migrate
from django.db import connections


class Command(migrate.Command):
    """Django's migrate, as the owner role: the app's role can change no table."""

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.set_defaults(database="owner")

    def handle(self, *args: Any, **options: Any) -> None:
        owner = connections["owner"]
        app_role = owner.ops.quote_name(connections["default"].settings_dict["USER"])
        separate_roles = owner.settings_dict["USER"] != connections["default"].settings_dict["USER"]
        with owner.cursor() as cursor:
            # A default privilege also covers the vector tables, which are created later.
            cursor.execute(f"ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO {app_role}")
        super().handle(*args, **options)
        if separate_roles and "accounts_auditentry" in owner.introspection.table_names():
            with owner.cursor() as cursor:
                cursor.execute(f"REVOKE UPDATE, DELETE ON accounts_auditentry FROM {app_role}")
