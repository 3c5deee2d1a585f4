"""Random small instruments, and their least risk by trying every strategy on the model's own beliefs."""

import numpy as np
from hypothesis import strategies as st

from app.instruments.documents import parse
from app.instruments.instrument import Instrument
from core.losses import LossTable, PerFeature, ZeroOne
from core.planning.problem import Problem
from core.progress import Progress

CHANCES = st.sampled_from([0, 0.05, 0.1, 0.1, 0.2, 0.35])
COSTS = st.sampled_from([0, 0.002, 0.01, 0.01, 0.04])
NAMES = ["a", "b", "c"]


@st.composite
def documents(draw):
    kind = draw(st.sampled_from(["skills", "poset", "network", "exclusive"]))
    names = NAMES[: draw(st.integers(2, 3))]
    some = st.lists(st.sampled_from(names), min_size=1, max_size=2, unique=True)
    items = []
    for number in range(draw(st.integers(1, 3))):
        item = {"id": f"q{number}", "cost": draw(COSTS), "repeatable": draw(st.booleans())}
        if kind in ("network", "exclusive"):
            item |= {"leak": draw(CHANCES), "links": {name: 1 - draw(CHANCES) for name in draw(some)}}
        else:
            item |= {"skills": draw(some)} if kind == "skills" else {"state": draw(st.sampled_from(names[1:]))}
            sides = {"lacks": [0.6, 0.3, 0.1], "has": [0.1, 0.2, 0.7]}
            graded = {"response": {"type": "categories", "values": [0, 1, 2], "distributions": sides}}
            item |= graded if draw(st.integers(0, 3)) == 0 else {"guess": draw(CHANCES), "slip": draw(CHANCES)}
        items.append(item)
    if draw(st.booleans()):
        items.append(items[0] | {"id": "twin"})
    if len(items) > 1 and draw(st.integers(0, 3)) == 0:
        items[1]["excludes"] = ["q0"]
    priors = [{"id": name, "prior": draw(st.sampled_from([0.1, 0.3, 0.45]))} for name in names]
    states = {
        "skills": {"kind": "skills", "skills": [{"id": name} for name in names]},
        "poset": {"kind": "poset", "states": [priors[0], *(state | {"covers": ["a"]} for state in priors[1:])]},
        "network": {"kind": "network", "conditions": priors},
        "exclusive": {"kind": "network", "conditions": priors, "exclusive": True},
    }
    return {"format": 1, "title": "Random", "items": items} | states[kind]


@st.composite
def problems(draw):
    instrument = Instrument(parse(draw(documents())))
    model, random = instrument.model, np.random.default_rng(draw(st.integers(0, 99)))
    labels = tuple(best.label for best in model.prior().likeliest(1)[0]) * 3
    losses = [
        ZeroOne(draw(st.sampled_from([1, 3]))),
        PerFeature(model.features, *random.uniform(0.2, 2, (2, len(model.features)))),
        LossTable(labels, random.uniform(0, 2, (3, len(model.enumeration.classes))) ** 2),
    ]
    loss, most = draw(st.sampled_from(losses)), draw(st.integers(1, 3))
    return Problem(model, loss, most, enemies=instrument.bank_rules.enemy_table), instrument


def outcomes_of(model, progress, item):
    """Each possible outcome's chance, and the progress after it."""
    enumeration = model.enumeration
    for row in range(*enumeration.starts[item : item + 2]):
        if chance := float(progress.belief.weights()[0] @ enumeration.chances[row]):
            yield chance, progress.after((item, enumeration.outcomes[row]))


def least_risk(problem, instrument, progress=None, choose=None):
    """Over every strategy or, with `choose`, over every way to stop that rule."""
    model, progress = problem.model, progress or Progress.start(problem.model)
    candidates, risks = progress.belief.candidates(), [problem.loss.risk(progress.belief)[0]]
    barred = {
        model.item_code(enemy)
        for item in progress.items[0]
        for enemy in instrument.bank_rules.enemies.get(model.item_name(item), ())
    }
    if progress.given < problem.max_items:
        for item in choose(progress) if choose else set(candidates.items[candidates.open[0]].tolist()) - barred:
            following = outcomes_of(model, progress, item)
            risks.append(
                candidates.costs[item]
                + sum(chance * least_risk(problem, instrument, after, choose) for chance, after in following)
            )
    return min(risks)
