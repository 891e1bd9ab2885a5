"""The tasks that wait for the model, and the order in which they get it."""

from collections import Counter

from inference.engines import ModelBusy
from inference.local.tasks import Rank, Task
from inference.words import _

MOST_WAITING = {Rank.REPLY: 64, Rank.PREPARATION: 16, Rank.BACKGROUND: 64}
MOST_REPLIES_A_MEMBER = 8
MEMBERS_REMEMBERED = 1000


class WaitingLine:
    """Not safe for threads by itself: the scheduler's lock guards it."""

    def __init__(self) -> None:
        self.tasks: list[Task] = []
        # For each rank, its members from the longest unserved to the latest served.
        self._served: dict[Rank, dict[str, None]] = {rank: {} for rank in Rank}

    def join(self, task: Task) -> None:
        """Raises ModelBusy if the line is full."""
        peers = [other for other in self.tasks if other.rank == task.rank]
        if task.rank == Rank.PREPARATION and len(peers) >= MOST_WAITING[task.rank]:
            self.tasks.remove(peers[0])
        elif len(peers) >= MOST_WAITING[task.rank]:
            raise ModelBusy(
                _("The model is busy: %(count)s requests are already waiting. Try again in a minute.", count=len(peers))
            )
        own = sum(other.member == task.member for other in peers)
        if task.rank == Rank.REPLY and task.member and own >= MOST_REPLIES_A_MEMBER:
            raise ModelBusy(
                _("You already have %(count)s replies waiting. Try again when one has finished.", count=own)
            )
        self.tasks = [other for other in self.tasks if not other.leads_to(task)]
        self.tasks.append(task)

    def take(self, task: Task) -> None:
        self.tasks.remove(task)
        served = self._served[task.rank]
        served.pop(task.member, None)
        served[task.member] = None
        if len(served) > MEMBERS_REMEMBERED:
            del served[next(iter(served))]

    def in_order(self) -> list[Task]:
        """By rank; then work that was interrupted; then in rounds of one task a member, longest unserved first."""
        recency = {(rank, member): at for rank, served in self._served.items() for at, member in enumerate(served)}
        rounds: Counter[tuple[Rank, str]] = Counter()
        places = {}
        for task in self.tasks:
            owner = (task.rank, task.member)
            places[task] = (task.rank, not task.is_started, rounds[owner], recency.get(owner, -1))
            rounds[owner] += 1
        return sorted(self.tasks, key=places.__getitem__)

    def has(self, *ranks: Rank) -> bool:
        return any(task.rank in ranks for task in self.tasks)
