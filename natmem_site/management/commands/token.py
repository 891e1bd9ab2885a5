from typing import Any

from django.core.management.base import CommandParser

from accounts import members, projects, tokens
from natmem_site.management.base import DatabaseCommand
from personas import roster


class Command(DatabaseCommand):
    help = "Add, list or revoke a member's API tokens."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        add, listing, revoke = (verbs.add_parser(verb) for verb in ("add", "list", "revoke"))
        for verb in (add, listing, revoke):
            verb.add_argument("name", help="the member")
        add.add_argument("--label", default="Command line", help="what the token is for")
        add.add_argument("--project", help="tie it to the project of this name")
        add.add_argument("--read-only", action="store_true")
        add.add_argument("--ask-first", action="store_true", help="facts from it wait for review")
        add.add_argument("--persona", help="keep it to the persona of this name, with a memory of its own")
        revoke.add_argument("id", help="as `natmem token list` prints it")

    def handle(self, *, verb: str, name: str, **options: Any) -> None:
        member = members.named(name)
        if verb == "add":
            project = projects.named(member, options["project"]) if options["project"] else None
            persona_id = roster.named(member, options["persona"]).id if options["persona"] else None
            secret = tokens.add(
                member,
                options["label"],
                project=project,
                read_only=options["read_only"],
                ask_first=options["ask_first"],
                persona_id=persona_id,
                by_operator=True,
            )
            self.stdout.write(secret)
        elif verb == "revoke":
            tokens.revoke(member, options["id"], by_operator=True)
        else:
            for token in member.tokens.all():
                self.stdout.write(f"{token.id}  {token.created_at:%Y-%m-%d}  {token.label}")
