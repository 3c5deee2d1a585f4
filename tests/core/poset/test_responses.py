"""Categories and scores, against likelihoods written from their definitions and integrated by SciPy."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special

from core.poset.selection import RULES
from core.progress import Progress, seeds_for
from core.simulation import simulate
from core.stopping import Stopping
from core.strategy import Strategy
from tests import samples

SKILLS = "abc"
PROFILES = [{skill for skill, has in zip(SKILLS, bits, strict=True) if has} for bits in product((0, 1), repeat=3)]


def document(*items):
    listed = [{"id": f"q{code}", "skills": ["a"]} | item for code, item in enumerate(items)]
    return {"kind": "skills", "title": "T", "skills": [{"id": skill} for skill in SKILLS], "items": listed}


def normal(mean, sd):
    return {"mean": mean, "sd": sd}


def score(lacks=None, has=None, least=-20, most=20, **more):
    response = {"type": "score", "min": least, "max": most, "better": "higher", "norms": "raw"}
    return {"response": response | ({"distributions": {"lacks": lacks, "has": has}} if has else {}) | more}


def categories(lacks, has):
    values = [*range(1, len(has) + 1)]
    return {"response": {"type": "categories", "values": values, "distributions": {"lacks": lacks, "has": has}}}


def shares(count):
    weights = st.lists(st.floats(0.02, 1), min_size=count, max_size=count)
    return weights.map(lambda found: [weight / sum(found) for weight in found])


@st.composite
def items(draw):
    needs = draw(st.lists(st.sampled_from(SKILLS), min_size=1, max_size=2, unique=True))
    kind = draw(st.sampled_from(["binary", "categories", "whole", "continuous"]))
    if kind == "binary":
        return {"skills": needs, "guess": draw(st.floats(0.05, 0.4)), "slip": 0.1}
    model = draw(st.sampled_from(["dina", "dino", "gdina"]))
    sides = ["".join(bits) for bits in product("01", repeat=len(needs))] if model == "gdina" else ["lacks", "has"]
    if kind == "categories":
        response, one = {"type": "categories", "values": ["no", "part", "all"]}, shares(3)
    else:
        response = score(least=0, most=10, whole=kind == "whole")["response"]
        normals = st.builds(normal, st.floats(-1, 11), st.floats(0.3, 5))
        one = normals | st.fixed_dictionaries({"weights": shares(4)})
    response |= {"distributions": {side: draw(one) for side in sides}}
    return {"skills": needs, "model": model, "response": response}


def likelihood(item, profile, outcome):
    held = [skill in profile for skill in item["skills"]]
    if "response" not in item:
        success = 1 - item["slip"] if all(held) else item["guess"]
        return success if outcome else 1 - success
    response, model = item["response"], item["model"]
    has = any(held) if model == "dino" else all(held)
    side = "".join(str(int(one)) for one in held) if model == "gdina" else "has" if has else "lacks"
    own = response["distributions"][side]
    if response["type"] == "categories":
        return own[int(outcome)]
    half = response["whole"] / 2
    width = 10 + 2 * half

    def below(x):
        share = (x + half) / width
        if "sd" in own:
            proper = special.ndtr((x - own["mean"]) / own["sd"])
        else:
            proper = sum(weight * min(1, max(0, 4 * share - place)) for place, weight in enumerate(own["weights"]))
        return 0.99 * proper + 0.01 * (0.05 + 0.9 * share)

    if outcome in (0, 10):
        return below(half) if outcome == 0 else 1 - below(10 - half)
    return below(outcome + half) - below(outcome - half) if half else (below(outcome + 1e-6) - below(outcome)) / 1e-6


def total(item, function):
    """The sum or integral of a function of the outcome."""
    response = item.get("response")
    if not response or response["type"] == "categories":
        return sum(map(function, range(3 if response else 2)))
    if response["whole"]:
        return sum(map(function, range(11)))
    inside, _ = integrate.quad(function, 0, 10, points=np.arange(1.25, 10, 1.25), epsabs=1e-6)
    return function(0) + inside + function(10)


def information_at(item, posterior, outcome):
    own = np.array([likelihood(item, profile, outcome) for profile in PROFILES])
    return posterior @ (own * np.log(own / (posterior @ own)))


def divergence_at(item, posterior, leader, outcome):
    own = np.array([likelihood(item, profile, outcome) for profile in PROFILES])
    return posterior @ (own[leader] * np.log(own[leader] / own))


def scores_of(progress, rule):
    return RULES[rule](progress, seeds_for(0))[0]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(items(), min_size=3, max_size=4), st.data())
def test_the_posterior_and_the_information_are_those_of_the_definitions(bank, data):
    model, posterior, told = samples.model(document(*bank)), np.ones(8), []
    for code, item in enumerate(bank[:2]):
        response = item.get("response", {})
        outcomes = [0, 1, 2] if "values" in response else [0, 3, 8, 10] if response else [0, 1]
        outcome = data.draw(st.sampled_from(outcomes + [4.4] * (response.get("whole") is False)))
        posterior *= [likelihood(item, profile, outcome) for profile in PROFILES]
        told.append((code, outcome))
    posterior /= posterior.sum()
    progress = Progress.start(model).after(*told)
    marginals = [posterior @ [skill in profile for profile in PROFILES] for skill in SKILLS]
    assert progress.belief.marginals()[0] == pytest.approx(marginals, abs=1e-5)
    expected = [total(item, partial(information_at, item, posterior)) for item in bank]
    assert progress.belief.information()[0] == pytest.approx(expected, abs=1e-4)

    lattice = model.enumeration
    assert np.add.reduceat(lattice.chances, lattice.starts[:-1]) == pytest.approx(1)
    weights = progress.belief.weights()[0]
    terms = special.rel_entr(lattice.chances, (lattice.chances @ weights)[:, None]) @ weights
    assert (np.add.reduceat(terms, lattice.starts[:-1]) <= np.array(expected) + 1e-4).all()


def test_pwkl_integrates_over_the_score():
    item = score(normal(3, 2), normal(9, 1), 0, 10, whole=False) | {"skills": ["a"], "model": "dina"}
    progress = Progress.start(samples.model(document(item, {"guess": 0.2, "slip": 0.2}))).after((1, 1))
    posterior = np.array([0.2 if "a" in profile else 0.05 for profile in PROFILES])
    assert scores_of(progress, "pwkl")[0] == pytest.approx(
        total(item, partial(divergence_at, item, posterior, 7)), 1e-4
    )


@pytest.mark.parametrize("rule", ["information", "gdi", "pwkl", "halving"])
def test_two_categories_are_right_and_wrong(rule):
    model = samples.model(document({"guess": 0.3, "slip": 0.1}, categories([0.7, 0.3], [0.1, 0.9]), {}))
    binary, graded, _ = scores_of(Progress.start(model).after((2, 1)), rule)
    assert graded == pytest.approx(binary)


@pytest.mark.parametrize("rule", ["information", "gdi", "pwkl", "halving", "random", "fixed"])
def test_sides_that_differ_only_in_spread_inform_and_equal_ones_do_not(rule):
    model = samples.model(
        document(
            score(normal(0, 4), normal(0, 1)),
            categories([0.4, 0.2, 0.4], [0.1, 0.8, 0.1]) | {"skills": ["b"]},
            score(normal(1, 2), normal(1, 2)) | {"skills": ["c"]},
        )
    )
    assert len(model.merged.prior) == 4
    assert (scores_of(Progress.start(model), rule) > 1e-12).tolist() == [True, True, False]


def test_a_long_range_of_whole_scores_informs_as_a_continuous_one():
    sides = normal(4000, 900), normal(5500, 400)
    model = samples.model(document(score(*sides, 0, 10**6, whole=True), score(*sides, 0, 10**6)))
    whole, continuous = model.prior().information()[0]
    assert whole == pytest.approx(continuous, rel=2e-3)


def test_a_score_ten_deviations_out_does_not_decide():
    model = samples.model(document(score(normal(-2, 1), normal(0, 1))))
    scores = np.array([-20, -12, -1, 10, 20.0])
    belief = model.prior(5).tell(np.zeros((5, 1), int), scores[:, None])
    assert belief.marginals()[:, 0] == pytest.approx(0.5)
    assert model.bank.items[0].response.outlying(scores).tolist() == [True, True, False, True, True]


def test_a_batch_with_repeats_and_gaps_is_its_subjects_one_by_one():
    model = samples.model(document(score(), categories([0.6, 0.3, 0.1], [0.1, 0.2, 0.7]), {}))
    asked, outcomes = (
        np.array([[0, 0, 1], [2, 1, 0], [1, 0, 2]]),
        np.array([[3, -4.5, 2], [1, np.nan, 7], [0, np.nan, 0]]),
    )
    together = model.prior(3).tell(asked, outcomes)
    for subject in range(3):
        alone = Progress.start(model)
        for response in zip(asked[subject], outcomes[subject], strict=True):
            alone = alone.after(response)
        assert together.posterior[subject] == pytest.approx(alone.belief.posterior[0])
        assert together.information()[subject] == pytest.approx(alone.belief.information()[0])


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("better", ["higher", "lower"])
def test_drawn_scores_fall_in_the_bands_as_often_as_they_should(whole, better):
    model = samples.model(document(score({"weights": [3, 0, 1]}, normal(16, 5), whole=whole, better=better)))
    lattice, grid = model.enumeration, (np.arange(20_000) + 0.5) / 20_000
    credit = model.bank.items[0].success
    for state in (0, 1):
        drawn = np.sort(model.respond(np.full(len(grid), state), np.zeros(len(grid), int), grid))
        assert (drawn % 1 == 0).all() == whole
        assert (drawn.mean() * (1 if better == "higher" else -1) + 20) / 40 == pytest.approx(credit[state], abs=1e-3)
        ends = np.concatenate([[0], lattice.chances[:, state].cumsum()])
        assert (drawn.searchsorted(lattice.outcomes, "right") / len(grid) >= ends[:-1] - 1e-3).all()
        assert (drawn.searchsorted(lattice.outcomes, "left") / len(grid) <= ends[1:] + 1e-3).all()


KINDS = {
    "binary": lambda turn: {"guess": 0.15 + 0.02 * turn, "slip": 0.25 - 0.01 * turn},
    "graded": lambda turn: categories([0.45, 0.3 - 0.01 * turn, 0.15 + 0.01 * turn, 0.1], [0.08, 0.17, 0.3, 0.45]),
    "continuous": lambda turn: score(normal(4, 2.5), normal(7 + 0.1 * turn, 1.8), 0, 10, whole=turn % 3 == 0),
}


@pytest.mark.parametrize("kind", KINDS)
def test_decisions_stated_at_about_90_percent_are_right_that_often(kind):
    needs = [["a"], ["b"], ["c"], ["a", "b"], ["b", "c"]]
    model = samples.model(document(*(KINDS[kind](code // 5) | {"skills": needs[code % 5]} for code in range(40))))
    trials = simulate(model, Strategy(RULES["information"], Stopping(probability=0.88)), 10_000, seed=5)
    right = [run.decision.label == truth for run, truth, _ in trials if 0.88 <= run.decision.probability <= 0.92]
    assert len(right) > 3000
    assert 0.88 <= np.mean(right) <= 0.92


@pytest.mark.parametrize(
    "item",
    [
        score(normal(-1e9, 1e-9), normal(1e9, 1e9), -1e9, 1e9),
        score(normal(3, 1e-9), normal(4, 1e-9), 0, 10, whole=True),
        score(normal(500, 1), normal(-500, 1)),
        score(normal(0, 1), {"weights": [0, 1]}, 0, 1, whole=True),
        score({"weights": [1, 0, 0]}, {"weights": [0, 0, 1]}),
        score() | {"skills": [], "model": "gdina"},
    ],
)
def test_extreme_densities_give_finite_beliefs(item):
    model = samples.model(document(item, {}))
    assert -1e-12 <= model.prior().information()[0, 0] <= np.log(2)
    assert model.enumeration.chances.sum(axis=0) == pytest.approx(2)
    trials = simulate(model, Strategy(RULES["pwkl"], Stopping()), 300, seed=1)
    assert all(0.5 <= trial.run.decision.probability <= 1 and not trial.run.conflicts for trial in trials)
