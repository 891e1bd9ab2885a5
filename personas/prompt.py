"""A persona as the model reads it."""

import re

from personas.models import Persona

LORE_CHARACTERS = 2400


def introduction(persona: Persona) -> str:
    """Made from the persona alone, so it is the same bytes in every turn and conversation."""
    parts = {
        "Your name is ": "" if persona.is_built_in else f"{persona.name}.",
        "": persona.identity,
        "Tone: ": persona.tone,
        "Boundaries: ": persona.boundaries,
        "Lines that show how you speak. They were never said in this conversation:\n": persona.examples,
    }
    return "\n".join(lead + text for lead, text in parts.items() if text)


def knowledge(persona: Persona, talk: str) -> str:
    """The lorebook's entries that the latest talk brings up."""
    room, entries = LORE_CHARACTERS, []
    for entry in persona.lore:
        if room > 0 and (entry["always"] or any(_mentions(talk, key) for key in entry["keys"])):
            entries.append("- " + " ".join(entry["text"].split())[:room])
            room -= len(entries[-1])
    return "\n".join(["What your character knows:", *entries]) if entries else ""


def _mentions(talk: str, key: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(key.casefold())}s?(?![a-z0-9])", talk.casefold()))
