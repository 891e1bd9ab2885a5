from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts import members, projects
from accounts.models import Member, Project
from accounts.scope import scope
from inference.engines import ModelError
from memories.engines import models
from memories.forming import rebuild
from memories.forming.asking import Model
from natmem_site.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Form a project's memory again from its messages."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", required=True, metavar="NAME", help="a member of the project")
        parser.add_argument("--project", help="its name or id; by default, the member's personal project")

    def handle(self, *, user: str, project: str | None, **options: Any) -> None:
        chosen = _project(members.named(user), project)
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
            model.tally += rebuild.clear(space, has_real_model=has_real_model)
        try:
            for space in spaces if mode != "rules" else []:
                for done, total in rebuild.form_now(space, model, mode):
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


def _project(member: Member, wanted: str | None) -> Project:
    if wanted is None:
        return projects.get(member)
    own = projects.of(member)
    found = [project for project in own if wanted.casefold() in (str(project).casefold(), str(project.id))]
    if len(found) != 1:
        choices = "".join(f"\n  {project.id}  {project}" for project in found or own)
        raise CommandError(
            f"{member.name} has {'more than one' if found else 'no'} project named {wanted}. Choose from:{choices}"
        )
    return found[0]
