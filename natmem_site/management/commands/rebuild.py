from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts import members, projects
from accounts.scope import scope
from inference.engines import ModelError
from memories import forming
from memories.forming import Model
from memories.index import models
from natmem_site.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Form a project's memory again from its messages."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", required=True, metavar="NAME", help="a member of the project")
        parser.add_argument("--project", help="its name or id; by default, the member's personal project")

    def handle(self, *, user: str, project: str | None, **options: Any) -> None:
        chosen = projects.named(members.named(user), project)
        with scope(chosen.workspace_id):
            spaces = list(chosen.spaces.all())
        try:
            # Before anything is removed, so that a model that cannot be had costs nothing.
            models().embedder(wait=True)
            model = Model(models().chat(wait=True), tenant=str(chosen.id))
        except ModelError as error:
            raise CommandError(f"{error} Nothing was changed.") from None
        mode = models().plan().forming
        has_real_model = mode != "rules" and not model.engine.is_starter
        for space in spaces:
            model.tally += forming.rebuild.clear(space, has_real_model=has_real_model)
        try:
            for space in spaces if mode != "rules" else []:
                for done, total in forming.rebuild.form_now(space, model, mode):
                    self.stdout.write(f"Formed {done} of {total} conversations.")
        except ModelError as error:
            raise CommandError(f"{error} The server will form the rest.") from None
        for name, count in sorted(model.tally.items()):
            self.stdout.write(f"{name:34}{count:>10,}")
        if model.tally["conversations.failed"]:
            raise CommandError(
                "The model's answers could not be read for some conversations. The server will try again."
            )
        self.stdout.write(f"Rebuilt {chosen}.")
