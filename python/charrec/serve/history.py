"""Pages as they were before they were read again or removed, so that this can be undone."""

from contextlib import suppress
from itertools import count

from charrec.errors import CharrecError
from charrec.serve.saved import SavedPage
from charrec.serve.workspace import Snapshot, StaleError, Workspace

# One action may hold every page of the batch in memory, so only this many are kept.
_MOST_ACTIONS = 20


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._numbers = workspace, count(1)
        self._actions: dict[int, tuple[list[Snapshot], bool]] = {}

    def begin(self, changes_settings: bool = False) -> tuple[int, list[Snapshot]]:
        """The number of a new action, and the list to which it adds each page that it changes."""
        action, snapshots = next(self._numbers), list[Snapshot]()
        self._actions.pop(action - _MOST_ACTIONS, None)
        self._actions[action] = snapshots, changes_settings
        return action, snapshots

    def undo(self, action: int) -> None:
        """What has been corrected since is kept. The settings go back with the pages."""
        if action not in self._actions:
            raise StaleError("that lies too far back to be undone")
        snapshots, changes_settings = self._actions[action]
        if snapshots and changes_settings:
            # Their model or form may be gone.
            with suppress(CharrecError):
                self._workspace.choices.choose(SavedPage.decode(snapshots[-1].encoded).settings)
        while snapshots:
            self._workspace.restore(snapshots[-1])
            snapshots.pop()
