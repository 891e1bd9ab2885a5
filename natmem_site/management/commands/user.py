import getpass
import sys
from typing import Any

from django.core.management.base import CommandParser

from accounts import members, second_factor, tokens
from natmem_site.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Add a member, set a member's password, or remove their second factor."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        add = verbs.add_parser("add", help="add a member")
        add.add_argument("--admin", action="store_true")
        add.add_argument("--workspace", help="created if it is new; without it, the default one")
        password = verbs.add_parser("password", help="set a password, and end the member's sign-ins")
        password.add_argument("--revoke-tokens", action="store_true", help="revoke their API tokens too")
        verbs.add_parser("remove-second-factor", help="for a lost phone").add_argument("name")
        for verb in (add, password):
            verb.add_argument("name")
            verb.add_argument("--password-stdin", action="store_true", help="read the password from standard input")

    def handle(self, *, verb: str, name: str, **options: Any) -> None:
        if verb == "remove-second-factor":
            second_factor.remove(members.named(name), by=None)
            self.stdout.write(f"Removed the second factor of {name}.")
            return
        password = sys.stdin.readline().rstrip("\r\n") if options["password_stdin"] else getpass.getpass()
        if verb == "add":
            member = members.add_to_named_workspace(options["workspace"], name, password, is_admin=options["admin"])
            self.stdout.write(f"Added {member.name} to {member.workspace.name}.")
        else:
            member = members.named(name)
            members.set_password(member, password, by=None)
            self.stdout.write(f"Set the password of {name}.")
            if options["revoke_tokens"]:
                tokens.revoke_all(member, by_operator=True)
            elif member.tokens.exists():
                self.stdout.write("Their API tokens still work. --revoke-tokens ends those too.")
