import getpass
import sys
from typing import Any

from django.core.management.base import CommandParser

from accounts import members
from natmem_site.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Add a member, or set a member's password."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        add = verbs.add_parser("add", help="add a member")
        add.add_argument("--admin", action="store_true")
        add.add_argument("--workspace", help="created if it is new; without it, the default one")
        for verb in (add, verbs.add_parser("password", help="set a password, and end the member's sign-ins")):
            verb.add_argument("name")
            verb.add_argument("--password-stdin", action="store_true", help="read the password from standard input")

    def handle(self, *, verb: str, name: str, password_stdin: bool, **options: Any) -> None:
        password = sys.stdin.readline().rstrip("\r\n") if password_stdin else getpass.getpass()
        if verb == "add":
            member = members.add_to_named_workspace(options["workspace"], name, password, is_admin=options["admin"])
            self.stdout.write(f"Added {member.name} to {member.workspace.name}.")
        else:
            members.set_password(members.named(name), password, by=None)
            self.stdout.write(f"Set the password of {name}.")
