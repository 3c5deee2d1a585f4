"""The report on a calibrated `skills` or `poset` instrument, in the instrument's own names."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from app.calibration import distributions
from app.calibration.outcome import estimate
from app.calibration.results import (
    ItemModel,
    ItemResult,
    Options,
    OverallFit,
    PatternEstimate,
    SkillResult,
    Suggestion,
)
from app.instruments.instrument import Instrument
from app.instruments.kinds.poset_documents import ScoredItem
from core.arrays import Floats
from core.calibration.corrections import correction
from core.calibration.estimation import Maximum
from core.calibration.fit import item_fit, pair_fit
from core.calibration.likelihood import FEW_RESPONSES
from core.calibration.precision import classification, graded_errors, standard_errors
from core.poset.space import Space

MODELS: dict[str, ItemModel] = {"all": "dina", "any": "dino", "pattern": "gdina"}


def details(
    maximum: Maximum, instrument: Instrument, space: Space, options: Options, pause: Callable[[], None]
) -> dict[str, Any]:
    """`pause` is called often, so that the work can be cancelled."""
    errors, classified, items = standard_errors(maximum, pause), classification(maximum), []
    of_graded = graded_errors(maximum)
    for place, item in enumerate(instrument.items.values()):
        items.append(result := _item(maximum, place, errors, space, options))
        if isinstance(item, ScoredItem) and item.response:
            result.graded = distributions.for_report(maximum, place, item, result.skills, of_graded.get(place))
        pause()
    skills = [
        SkillResult(id=name, name=instrument.names[name], prevalence=prevalence, accuracy=accuracy)
        for name, prevalence, accuracy in zip(space.features, classified.prevalence, classified.accuracy, strict=True)
    ]
    return {"items": items, "skills": skills, "fit": _overall(maximum, classified.overall)}


def notes(maximum: Maximum, items: Sequence[ItemResult]) -> dict[str, list[str]]:
    answered = [item for item in items if item.responses and not item.graded]
    graded = [item for item in items if item.responses and item.graded]
    noise = 1 / np.sqrt(maximum.tally.asked + 1)  # About two standard errors of a rate.
    falling = maximum.likelihood.reversed_items(maximum.success, noise)
    return {
        "Items with no response, left as they were": [item.id for item in items if not item.responses],
        f"Items with fewer than {FEW_RESPONSES} responses, kept near their previous parameters": [
            item.id for item in answered if item.thin
        ],
        f"Items with categories or a score and fewer than {FEW_RESPONSES} responses, left as they were": [
            item.id for item in graded if item.thin
        ],
        "Items on which everybody had the same outcome": [
            items[place].id
            for place, item in maximum.likelihood.graded.items()
            if len(item.values) == 1 < item.counts[0]
        ],
        "Items where those with the skills did no better, so check which way is better": [
            item.id for item in graded if item.graded and item.graded.backwards
        ],
        "Items that nobody got right": [item.id for item in answered if not item.right],
        "Items that everybody got right": [item.id for item in answered if item.right == item.responses],
        "Items where more skills lower the chance of success, which a monotone fit forbids": [
            items[place].id for place in falling if 0 < items[place].right < items[place].responses
        ],
        "Items that fit poorly": [item.id for item in items if item.misfit],
    }


def _item(maximum: Maximum, place: int, errors: Floats, space: Space, options: Options) -> ItemResult:
    likelihood = maximum.likelihood
    item, levels, fit = likelihood.items[place], likelihood.rising(place), item_fit(maximum, place)
    success, errors = maximum.success[levels], errors[levels]
    skills, patterns, suggestion = [space.features[row] for row in item.features], [], None
    for level in range(len(levels) if item.gate == "pattern" else 0):
        held = list(compress(skills, (level >> bit & 1 for bit in range(len(skills)))))
        patterns.append(PatternEstimate(skills=held, **dict(estimate(success[level], errors[level]))))
    if not space.explicit and (better := correction(maximum, place, bool(fit and fit.misfit))):
        names = [space.features[row] for row in better.features]
        suggestion = Suggestion(skills=names, pvaf=better.pvaf, current_pvaf=better.current_pvaf)
    return ItemResult(
        id=item.name,
        model=MODELS[item.gate],
        skills=skills,
        responses=int(likelihood.responses[place]),
        right=int(likelihood.sample.weights @ likelihood.sample.right[:, place]),
        guess=estimate(success[0], errors[0]),
        slip=estimate(1 - success[-1], errors[-1]),
        patterns=patterns,
        rmsd=fit.rmsd if fit else None,
        misfit=bool(fit and fit.misfit),
        anchored=item.name in options.anchors,
        thin=bool(likelihood.thin[place]),
        suggestion=suggestion,
    )


def _overall(maximum: Maximum, accuracy: float) -> OverallFit:
    pairs, gaps = pair_fit(maximum)
    if not gaps.size:
        return OverallFit(srmsr=None, pairs=0, worst_pair=None, worst_gap=None, accuracy=accuracy)
    worst = np.abs(gaps).argmax()
    first, second = (maximum.likelihood.items[place].name for place in pairs[worst])
    srmsr = float(np.sqrt(np.mean(gaps**2)))
    return OverallFit(
        srmsr=srmsr, pairs=len(gaps), worst_pair=(first, second), worst_gap=gaps[worst], accuracy=accuracy
    )
