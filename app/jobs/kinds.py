"""The kinds of job. Each gives a form, a page of results, and a module whose `run(database, attempt)` does the work."""

from typing import NamedTuple


class Kind(NamedTuple):
    noun: str
    doing: str
    """Shown beside the progress bar."""
    path: str
    """A job's page and its REST resource are below this, at its id."""
    module: str
    """Only the process that does the job imports it."""


KINDS = {
    "calibration": Kind("Calibration", "Estimating", "/calibrations", "app.calibration.service"),
    "study": Kind("Study", "Testing the subjects", "/studies", "app.studies.service"),
    "plan": Kind("Solution", "Searching for the best strategy", "/plans", "app.planning.service"),
    "forecast": Kind("Forecast", "Simulating batches", "/forecasts", "app.lab.forecast"),
    "rescoring": Kind("Rescoring", "Rescoring the attempts", "/rescorings", "app.items.rescoring"),
}
