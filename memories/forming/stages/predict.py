"""Guesses an episode from what is already known. What the guess misses is what there is to learn."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from memories.forming.asking import Model
from memories.forming.guards.prose import faithful
from memories.forming.transcript import testimony
from memories.forming.values import Episode, Fact
from memories.language.statements import Message
from memories.language.words import share_found


class Guess(BaseModel):
    prediction: str = Field(max_length=400)


def predict(model: Model, episode: Episode | None, known: Sequence[Fact], unseen: Sequence[Message]) -> str:
    # The rules have already read these messages, and their facts would give the episode away.
    known = [fact for fact in known if fact.quotes.keys().isdisjoint(message.id for message in unseen)]
    if not (episode and episode.cue and known):
        return ""
    guess = model.ask("predict", Guess, 500, cue=episode.cue, known=known)
    # A lucky guess is not knowledge, and a wrong one is the very fact that has changed. Either would hide news.
    facts, said = "\n".join(f"{fact.subject}: {fact.sentence}" for fact in known), testimony(unseen)
    return faithful(guess.prediction, facts, fits=lambda sentence: share_found(sentence, said) == 1)
