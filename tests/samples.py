"""Small instruments for tests."""

from importlib.resources import files

from app.instruments.documents import parse
from app.instruments.instrument import Instrument

FRACTIONS = files("app.examples") / "fractions.json"
CHEST = files("app.examples") / "chest.json"
BATCH = files("app.examples") / "batch.json"
DIAMOND = files("app.examples") / "diamond.json"


def skills(order, needs, guess=0.1, slip=0.1, **more):
    """`order` lists skills, or maps them to prerequisites; item q0 needs `needs[0]`, and so on."""
    below = order if isinstance(order, dict) else dict.fromkeys(order, ())
    return {
        "format": 1,
        "kind": "skills",
        "title": "Sample",
        "skills": [{"id": name, "prerequisites": list(first)} for name, first in below.items()],
        "items": [
            {"id": f"q{number}", "skills": list(need), "guess": guess, "slip": slip, **more}
            for number, need in enumerate(needs)
        ],
    }


def instrument(document):
    return Instrument(parse(document)).verified()


def model(document):
    return instrument(document).model


def two_skills():
    return skills("ab", ["a", "b"] * 4)


def batch(size=16, prior=0.02, **assay):
    return {
        "format": 1,
        "kind": "pooling",
        "title": "Monday's batch",
        "specimens": [{"id": f"s{number}", "prior": prior} for number in range(1, size + 1)],
        "assay": {"sensitivity": 0.95, "specificity": 0.99, "max_pool": 16} | assay,
    }
