"""The engine's one error."""


class ModelError(ValueError):
    """The states, items or prior make no model, or one past a limit. The message names the cause."""
