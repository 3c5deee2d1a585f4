"""Random small instruments, and their posteriors worked out from the definitions, with no use of the engine."""

import math
from itertools import product

from hypothesis import strategies as st

chances = st.sampled_from([1e-6, 0.05, 0.2, 0.5, 0.8]) | st.floats(0.01, 0.99)
outcomes = st.sampled_from([0, 1, None])


@st.composite
def orders(draw, most):
    names = draw(st.permutations([f"s{number}" for number in range(draw(st.integers(1, most)))]))
    below = {
        name: [other for other in names[:place] if draw(st.integers(0, 3)) == 0] for place, name in enumerate(names)
    }
    return dict(sorted(below.items()))


@st.composite
def skills_documents(draw):
    order = draw(orders(6))
    document = {"kind": "skills", "title": "Random", "items": []}
    document["skills"] = [{"id": name, "prerequisites": below} for name, below in order.items()]
    for number in range(draw(st.integers(1, 10))):
        needs = draw(st.lists(st.sampled_from(list(order)), unique=True, max_size=3))
        item = {"id": f"q{number}", "skills": needs, "model": draw(st.sampled_from(["dina", "dino", "gdina"]))}
        if item["model"] == "gdina":
            item["probabilities"] = {"".join(bits): draw(chances) for bits in product("01", repeat=len(needs))}
        else:
            item |= {"guess": draw(chances), "slip": draw(chances)}
        document["items"].append(item | {"repeatable": True})
    prior = draw(st.sampled_from(["uniform", "independent", "listed"]))
    if prior == "independent":
        for skill in document["skills"]:
            skill["prior"] = draw(chances)
    elif prior == "listed":
        listed = draw(st.lists(st.sampled_from(list(states(document))), min_size=1, unique=True))
        document["prior"] = [{"state": sorted(state), "probability": draw(chances)} for state in listed]
    return document


@st.composite
def poset_documents(draw):
    order = draw(orders(7))
    items = [
        {"id": f"q{number}", "state": state, "guess": draw(chances), "slip": draw(chances), "repeatable": True}
        for number, state in enumerate(draw(st.lists(st.sampled_from(list(order)), min_size=1, max_size=8)))
    ]
    points = [{"id": name, "covers": below, "prior": draw(chances)} for name, below in order.items()]
    return {"kind": "poset", "title": "Random", "states": points, "items": items}


@st.composite
def cases(draw, documents=None):
    """A document, and responses to it as (item's place, outcome)."""
    document = draw(skills_documents() | poset_documents() if documents is None else documents)
    return document, draw(st.lists(st.tuples(st.integers(0, len(document["items"]) - 1), outcomes), max_size=8))


def states(document):
    """Each state, as the set of its skills or of the points at or below it, with its prior weight."""
    if document["kind"] == "poset":
        covers = {state["id"]: state.get("covers", []) for state in document["states"]}

        def down_from(point):
            return frozenset([point]).union(*map(down_from, covers[point]))

        return {down_from(state["id"]): state["prior"] for state in document["states"]}
    if "prior" in document:
        return {frozenset(profile["state"]): profile["probability"] for profile in document["prior"]}
    found = {}
    for bits in product([False, True], repeat=len(document["skills"])):
        state = frozenset(skill["id"] for skill, bit in zip(document["skills"], bits, strict=True) if bit)
        within_reach = [skill for skill in document["skills"] if state.issuperset(skill.get("prerequisites", ()))]
        if state <= {skill["id"] for skill in within_reach}:
            found[state] = math.prod(
                skill["prior"] if skill["id"] in state else 1 - skill["prior"]
                for skill in within_reach
                if "prior" in skill
            )
    return found


def success(item, state):
    if "probabilities" in item:
        return item["probabilities"]["".join(str(int(skill in state)) for skill in item["skills"])]
    gate = any if item.get("model") == "dino" else all
    return (
        1 - item["slip"] if gate(need in state for need in item.get("skills", [item.get("state")])) else item["guess"]
    )


def posterior(document, responses):
    weights = states(document)
    for (place, outcome), state in product(responses, weights):
        if outcome is not None:
            chance = success(document["items"][place], state)
            weights[state] *= chance if outcome else 1 - chance
    return {state: weight / sum(weights.values()) for state, weight in weights.items()}


def merged(document, probabilities):
    """The probability of each set of states that every item treats alike."""
    groups = {}
    for state in probabilities:
        groups.setdefault(tuple(round(success(item, state), 14) for item in document["items"]), []).append(state)
    return {frozenset(group): sum(map(probabilities.get, group)) for group in groups.values()}


def entropy(probabilities):
    return -sum(chance * math.log(chance) for chance in probabilities if chance > 0)
