"""Pages as they were before they were read again or removed, so that this can be undone."""

from contextlib import suppress
from itertools import count

from charrec.errors import CharrecError
from charrec.serve.settings import Settings
from charrec.serve.workspace import Snapshot, StaleError, Workspace

# One action may hold every page of the batch in memory, so only this many are kept.
_MOST_ACTIONS = 20


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._numbers = workspace, count(1)
        self._actions: dict[int, tuple[list[Snapshot], Settings | None]] = {}

    def begin(self, settings: Settings | None = None) -> tuple[int, list[Snapshot]]:
        """The number of a new action, and the list to which it adds each page that it changes.

        Undoing it chooses `settings`, if they are given.
        """
        action, snapshots = next(self._numbers), list[Snapshot]()
        self._actions.pop(action - _MOST_ACTIONS, None)
        self._actions[action] = snapshots, settings
        return action, snapshots

    def undo(self, action: int) -> None:
        """What has been corrected since is kept."""
        if action not in self._actions:
            raise StaleError("that lies too far back to be undone")
        snapshots, settings = self._actions[action]
        if settings:
            # Their model or form may be gone.
            with suppress(CharrecError):
                self._workspace.choices.choose(settings)
        while snapshots:
            self._workspace.restore(snapshots[-1])
            snapshots.pop()
