"""When something happens: its days, time of day and recurrence, read from English and Chinese."""

from memories.language.schedules.facts import schedule_of
from memories.language.schedules.placing import Told, corrected, is_called_off, is_exception, moved, scheduled
from memories.language.schedules.schedule import Schedule

__all__ = ["Schedule", "Told", "corrected", "is_called_off", "is_exception", "moved", "schedule_of", "scheduled"]
