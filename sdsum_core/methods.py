"""Run the method that a task's settings name."""

from sdsum_core.registry import METHODS, method_module
from sdsum_core.selection.budget import Selection
from sdsum_core.selection.task import Task


def select(task: Task) -> Selection:
    """Return the sentences that the task's method chooses, and its score of every sentence."""
    if METHODS[task.settings.method].trained:
        from sdsum_core.ranking import stored  # here, so that other methods start without the rankers

        return stored.select(task)
    return method_module(task.settings.method).select(task)
