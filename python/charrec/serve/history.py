"""Pages as they were before they were read again or removed, so that this can be undone."""

from itertools import count

from charrec.serve.workspace import Snapshot, StaleError, Workspace

# One action may hold every page of the batch in memory, so only this many are kept.
_MOST_ACTIONS = 20


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._numbers = workspace, count(1)
        self._actions: dict[int, list[Snapshot]] = {}
        self._models: dict[int, str] = {}

    def begin(self, model: str | None = None) -> tuple[int, list[Snapshot]]:
        """The number of a new action, and the list to which it adds each page that it changes.

        Undoing it chooses `model` again, if one is given.
        """
        action = next(self._numbers)
        if model is not None:
            self._models[action] = model
        self._actions.pop(action - _MOST_ACTIONS, None)
        return action, self._actions.setdefault(action, [])

    def undo(self, action: int) -> None:
        """What has been corrected since is kept."""
        if action not in self._actions:
            raise StaleError("that lies too far back to be undone")
        snapshots = self._actions[action]
        while snapshots:
            self._workspace.restore(snapshots[-1])
            snapshots.pop()
        if action in self._models:
            self._workspace.choices.choose_model(self._models.pop(action))
