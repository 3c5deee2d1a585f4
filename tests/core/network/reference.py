"""Random small networks, and their posteriors worked out from the definitions, with no use of the engine."""

import math
from itertools import combinations

from hypothesis import strategies as st

from core.progress import Progress
from tests import samples
from tests.brute_force import chances, entropy, outcomes

with_certainties = st.sampled_from([0.0, 1.0]) | chances


def network(priors, findings, **more):
    """`findings` lists each one's leak and its links by place. Conditions are c0, c1, ... and findings f0, f1, ..."""
    return {
        "kind": "network",
        "title": "Sample",
        "conditions": [{"id": f"c{place}", "prior": prior} for place, prior in enumerate(priors)],
        "items": [
            {"id": f"f{place}", "leak": leak, "links": {f"c{cause}": link for cause, link in links.items()}}
            for place, (leak, links) in enumerate(findings)
        ],
        **more,
    }


def told(document, responses=(), inference="exact"):
    progress = Progress.start(samples.model(document | {"strategy": {"inference": inference}}))
    for response in responses:
        progress = progress.after(response)
    return progress


@st.composite
def cases(draw, numbers=chances, exclusive=False, hierarchy=False, most=7):
    """A document with two factors, and responses to it as (item's place, outcome)."""
    priors = draw(st.lists(chances if exclusive else numbers, min_size=1, max_size=most))
    links = st.dictionaries(st.integers(0, len(priors) - 1), numbers)
    document = network(priors, draw(st.lists(st.tuples(numbers, links), min_size=1, max_size=8)))
    document["factors"] = [{"id": "old"}, {"id": "smoker"}]
    if exclusive:
        document |= {"exclusive": True, "unlisted": draw(st.sampled_from([0, 0.05, 0.5]))}
    for condition in document["conditions"]:
        condition["factors"] = draw(st.dictionaries(st.sampled_from(["old", "smoker"]), st.floats(0.1, 9)))
    for place, item in enumerate(document["items"]):
        item["repeatable"] = True
        item["implies"] = [f"f{other}" for other in range(place) if hierarchy and draw(st.integers(0, 3)) == 0]
    count = len(document["items"])
    findings = st.tuples(st.integers(0, count - 1), st.just(1) | outcomes)
    factors = st.tuples(st.integers(count, count + 1), st.just(1))
    return document, draw(st.lists(findings, max_size=12)) + draw(st.lists(factors, max_size=2))


@st.composite
def valued_cases(draw, numbers=chances):
    """An exclusive network in which some findings have values, so that an outcome is a place among them."""
    document, responses = draw(cases(numbers, exclusive=True, most=4))
    items, names = document["items"], st.sampled_from([condition["id"] for condition in document["conditions"]])
    for place in draw(st.sets(st.integers(0, len(items) - 1), min_size=1)):
        values = list("abcde"[: draw(st.integers(2, 5))])
        weights = st.fixed_dictionaries(dict.fromkeys(values, numbers)).filter(lambda one: any(one.values()))
        items[place] = {"id": f"f{place}", "values": values, "repeatable": True}
        items[place]["default"] = draw(weights.map(_normalised))
        items[place]["distributions"] = draw(st.dictionaries(names, weights.map(_normalised)))
        some = st.integers(0, len(values) - 1) | st.none()
        responses = [(item, draw(some) if item == place else outcome) for item, outcome in responses]
    return document, responses


class Reference:
    """A state is the set of the conditions present, with whether it is only a look-alike of them."""

    def __init__(self, document, responses=()):
        self.document, self.items = document, document["items"]
        self.names = [condition["id"] for condition in document["conditions"]]
        self.kept, self.conflicts = [], 0
        for response in responses:
            if sum(self._weights([*self.kept, response]).values()) > 0:
                self.kept.append(response)
            else:
                self.conflicts += 1
        self.posterior = _normalised(self._weights(self.kept))

    def broader(self, place):
        direct = [int(name[1:]) for name in self.items[place].get("implies", [])]
        return set(direct).union(*map(self.broader, direct))

    def absence(self, place, state):
        """The probability that a finding is absent."""
        present, alike = state
        if alike:
            average = sum(p * self.absence(place, ({name}, False)) for name, p in _normalised(self._priors()).items())
            return (self.absence(place, (present, False)) + average) / 2
        return (1 - self.items[place]["leak"]) * math.prod(1 - self.link(name, place) for name in present)

    def chances(self, place, state):
        """Of each outcome."""
        item, (present, alike) = self.items[place], state
        if "values" not in item:
            return [absent := self.absence(place, state), 1 - absent]
        [name], priors = present, _normalised(self._priors())
        own = {other: item["distributions"].get(other, item["default"]) for other in priors}
        average = {value: sum(p * own[other][value] for other, p in priors.items()) for value in item["values"]}
        return [(own[name][value] + average[value]) / 2 if alike else own[name][value] for value in item["values"]]

    def link(self, name, place):
        """Passed up from the narrower findings or, failing that, down from the broader."""
        own = [item for other, item in enumerate(self.items) if other == place or place in self.broader(other)]
        if any(item["links"].get(name) for item in own):
            return 1 - math.prod(1 - item["links"].get(name, 0) for item in own)
        leak, broader = self.items[place]["leak"], [self.items[other] for other in self.broader(place)]
        shares = [min(0.5, leak / item["leak"]) if leak and item["leak"] else 0.5 for item in broader]
        return min(0.5, sum(share * item["links"].get(name, 0) for share, item in zip(shares, broader, strict=True)))

    def marginals(self):
        return [sum(p for on, p in self.combinations().items() if name in on) for name in self.names]

    def combinations(self):
        found = {frozenset(): 0}
        for (present, alike), p in self.posterior.items():
            key = frozenset() if alike else present
            found[key] = found.get(key, 0) + p
        return found

    def after(self, place):
        """For each outcome that is possible, its probability and the posterior that follows."""
        rows = [[p * chance for chance in self.chances(place, state)] for state, p in self.posterior.items()]
        joints = [dict(zip(self.posterior, column, strict=True)) for column in zip(*rows, strict=True)]
        return [(sum(joint.values()), _normalised(joint)) for joint in joints if sum(joint.values()) > 1e-12]

    def information(self, place, about=None):
        def uncertainty(posterior):
            chance = sum(p for (present, alike), p in posterior.items() if about in present and not alike)
            return entropy([chance, 1 - chance] if about else posterior.values())

        return uncertainty(self.posterior) - sum(chance * uncertainty(then) for chance, then in self.after(place))

    def _priors(self):
        return {condition["id"]: condition["prior"] for condition in self.document["conditions"]}

    def _prior(self, factors):
        priors = self._priors()
        scaled = {
            condition["id"]: condition["prior"] * math.prod(condition.get("factors", {}).get(f, 1) for f in factors)
            for condition in self.document["conditions"]
        }
        if self.document.get("exclusive"):
            shares = {False: 1 - self.document["unlisted"], True: self.document["unlisted"]}
            return {(frozenset([name]), alike): scaled[name] * shares[alike] for name in priors for alike in shares}
        return {
            (frozenset(on), False): math.prod(scaled[name] if name in on else 1 - priors[name] for name in priors)
            for size in range(len(priors) + 1)
            for on in combinations(priors, size)
        }

    def _weights(self, responses):
        count = len(self.items)
        weights = self._prior(
            {self.document["factors"][place - count]["id"] for place, _ in responses if place >= count}
        )
        known = [(place, x) for place, x in responses if place < count and x is not None]
        valued = [(place, x) for place, x in known if "values" in self.items[place]]
        present, absent = ([place for place, x in known if (place, x) not in valued and x == side] for side in (1, 0))
        implied = set().union(*map(self.broader, present))
        if implied & set(absent):
            return {}
        present = [place for place in present if place not in implied]
        absent = [place for place in absent if not self.broader(place) & set(absent)]
        return {
            state: weight
            * math.prod(1 - self.absence(place, state) for place in present)
            * math.prod(self.absence(place, state) for place in absent)
            * math.prod(self.chances(place, state)[x] for place, x in valued)
            for state, weight in weights.items()
        }


def _normalised(weights):
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}


def abdomen(**more):
    """Pain by its site and its strength, and one yes/no finding. The numbers are illustrative."""
    site = {"id": "site", "name": "Pain site", "values": ["none", "upper", "lower right", "<b>back"]}
    site["distributions"] = {"appendicitis": {"lower right": 0.8, "upper": 0.15}, "gallstones": {"upper": 0.85}}
    strength = {"id": "strength", "name": "Pain strength", "values": list(range(11))}
    strength["distributions"] = {"gallstones": {"7": 0.2, "8": 0.3, "9": 0.2, "10": 0.1}}
    return {
        "kind": "network",
        "title": "Abdomen",
        "exclusive": True,
        "conditions": [
            {"id": "virus", "prior": 6},
            {"id": "appendicitis", "prior": 1, "cant_miss": 0.02},
            {"id": "gallstones", "prior": 2},
        ],
        "items": [
            site | {"default": {"none": 0.9}},
            {"id": "fever", "leak": 0.05, "links": {"virus": 0.6, "appendicitis": 0.5}},
            strength | {"default": {"0": 0.5, "1": 0.2, "2": 0.1}},
        ],
        **more,
    }
