from dataclasses import dataclass

from memories.language.statements import Category


@dataclass(frozen=True)
class Finding:
    """What a rule finds in a clause. It is about the speaker, unless it has a `name` or a `relative` of theirs."""

    attribute: str
    value: str
    category: Category
    name: str = ""
    relative: str = ""
    # The list that it is one item of, if any.
    among: str = ""
    self_view: bool = False
    one_value: bool = False
