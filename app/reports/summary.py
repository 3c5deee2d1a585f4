"""A view in plain words."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.errors import listing
from app.instruments.instrument import Instrument
from app.instruments.kinds.poset_documents import PosetDocument, SkillsDocument
from app.instruments.outcomes import score_of
from app.sessions.views import Decision, LikelyState, View
from app.wording import counted, percent
from core.arrays import Bools, Ints

NOT_ENOUGH = "Not enough evidence"
UNSURE = 0.8
VERDICTS = "lacks", "ready", "undetermined", "holds"
LACKS, READY, UNDETERMINED, HOLDS = range(4)


class Bar(NamedTuple):
    name: str
    probability: float
    verdict: str
    """One of `VERDICTS`."""


@dataclass(frozen=True)
class Summary:
    instrument: Instrument
    view: View

    @property
    def of_skills(self) -> bool:
        return self.instrument.document.kind == "skills"

    @property
    def against_norms(self) -> bool:
        return against_norms(self.instrument)

    @property
    def headline(self) -> str:
        decision = self.view.decision
        if self.instrument.network:
            named = [self.instrument.names[name] for name in decision.state if decision.conclusive]
            likely = [name for name in self._watched("ruled_in") if name not in named]
            cautions = {"Very likely": likely, "Not ruled out": self.not_ruled_out}
            if not decision.state:
                cautions["Unexplained"] = [*map(self.instrument.title_of, self.view.unexplained)]
            open_ended = "".join(f". {caution}: {listing(names)}" for caution, names in cautions.items() if names)
            unclear = NOT_ENOUGH if self.view.reason in (None, "cut_short") else "No clear diagnosis"
            return (self.name_of(decision) if decision.conclusive else unclear) + open_ended
        return headline_of(self.instrument, decision)

    @property
    def not_ruled_out(self) -> list[str]:
        return self._watched("not_ruled_out")

    def _watched(self, status: str) -> list[str]:
        return [self.instrument.names[one.condition] for one in self.view.cant_miss if one.status == status]

    @property
    def method(self) -> str:
        view = self.view
        if view.exact:
            return "Inference is exact."
        how = {"bp": "belief propagation", "max_product": "max-product"}.get(view.strategy.inference, "sampling")
        return f"Inference is approximate, by {how}, which {'converged' if view.converged else 'did not converge'}."

    def leading(self, count: int) -> list[tuple[str, float]]:
        return heapq.nlargest(count, self.view.marginals.items(), key=lambda entry: entry[1])

    @property
    def is_unsure(self) -> bool:
        return self.view.decision.probability < UNSURE

    @property
    def why_stopped(self) -> str:
        stop, batch = self.view.strategy.stop, self.instrument.pooling
        return {
            None: "",
            "probability": f"The result became at least {(stop.probability or 0) * 100:g}% likely.",
            "settled": "The remaining items would hardly have changed the result.",
            "confidence": f"Each part of the result became at least {(stop.confidence or 0) * 100:g}% likely.",
            "risk": f"The expected loss fell to {stop.risk or 0:g} or less.",
            "cost": "No remaining item was worth its cost.",
            "max_items": "The batch used all its pools." if batch else "The test reached its greatest length.",
            "exhausted": "No further pool can be run." if batch else "Every item has been given.",
            "uninformative": "No remaining item would tell enough to be worth giving.",
            "corrected": "It stopped on a response that has since been corrected, rescored or voided.",
            "out_of_time": "The time ran out, or was called, before the test was done.",
            "resolved": "Every specimen is called.",
            "max_rounds": "The batch reached its last round.",
            "conflict": "Some results contradict each other.",
            "cut_short": "The session was ended before the evidence was enough.",
        }[self.view.reason]

    @property
    def bars(self) -> list[Bar]:
        decision = self.view.decision
        [verdicts] = verdicts_of(self.instrument, [(decision.holds, decision.undetermined)])
        return [
            Bar(name, self.view.marginals[feature], VERDICTS[verdict])
            for (feature, name), verdict in zip(self.instrument.names.items(), verdicts, strict=True)
        ]

    def named(self, verdict: str) -> list[str]:
        return [bar.name for bar in self.bars if bar.verdict == verdict]

    def name_of(self, state: LikelyState) -> str:
        return describe(self.instrument, state.state, state.undetermined)

    @property
    def how_sure(self) -> str:
        return percent(self.view.decision.probability)


def headline_of(instrument: Instrument, decision: Decision) -> str:
    """Of a test of skills or states, or of a batch."""
    if instrument.pooling:
        positive, unresolved = len(decision.state), len(decision.undetermined)
        calls = f"{positive:,} positive, {len(instrument.names) - positive - unresolved:,} negative"
        return f"{calls}, {unresolved:,} unresolved" if unresolved else calls
    if not decision.conclusive:
        return NOT_ENOUGH
    if instrument.document.kind != "skills":
        return f"In state {describe(instrument, decision.state, decision.undetermined)}"
    total, mastered = len(instrument.names), len(decision.state)
    open_ended = f"; {len(decision.undetermined)} undetermined" if decision.undetermined else ""
    if against_norms(instrument):
        below = [name for one, name in instrument.names.items() if one not in decision.holds + decision.undetermined]
        return (f"Below expected: {listing(below)}" if below else "No area is below expected") + open_ended
    levelled = total > len(getattr(instrument.document, "skills", ()))
    return f"Has mastered {mastered} of {counted(total, 'skill level' if levelled else 'skill')}{open_ended}"


def against_norms(instrument: Instrument) -> bool:
    """Normed scores compare a person with their peers, so the result speaks of what is expected, not of mastery."""
    if instrument.document.kind != "skills" or instrument.all_binary:
        return False
    return any(score and score.norms != "raw" for score in map(score_of, instrument.items.values()))


def order_of(instrument: Instrument) -> dict[str, list[str]]:
    assert isinstance(instrument.document, SkillsDocument | PosetDocument)
    return instrument.document.order


def verdicts_of(instrument: Instrument, results: Sequence[tuple[Sequence[str], Sequence[str]]]) -> Ints:
    """`[results, features]`, as places in `VERDICTS`, from what each result holds and what it leaves undetermined."""
    places = {feature: place for place, feature in enumerate(instrument.names)}
    verdicts = np.full((len(results), len(places)), LACKS)
    for part, verdict in enumerate([HOLDS, UNDETERMINED]):
        rows = np.arange(len(results)).repeat([len(result[part]) for result in results])
        verdicts[rows, [places[feature] for result in results for feature in result[part]]] = verdict
    verdicts[fringe(instrument, verdicts == HOLDS) & (verdicts == LACKS)] = READY
    return verdicts


def fringe(instrument: Instrument, held: Bools) -> Bools:
    """Ready to learn is what is not held while all that it rests on is: the outer fringe. `[results, features]`."""
    places, ready = {feature: place for place, feature in enumerate(instrument.names)}, ~held
    for feature, below in order_of(instrument).items():
        if below:
            ready[:, places[feature]] &= held[:, [places[one] for one in below]].all(axis=1)
    return ready


def describe(instrument: Instrument, names: list[str], undetermined: list[str]) -> str:
    if isinstance(instrument.document, SkillsDocument):
        names = instrument.document.highest(names)
    shown = [instrument.names[name] for name in names]
    if instrument.document.kind == "poset":
        return " or ".join(shown) if len(shown) <= 3 else f"{shown[0]} or one of {len(shown) - 1} others"
    if instrument.pooling:
        return f"Positive: {listing(shown)}" if shown else "No specimen is positive"
    if instrument.network:
        either = listing(instrument.names[name] for name in undetermined)
        parts = [*shown, f"undecided among {either}"] if either else shown
        return " + ".join(parts) or "None of the listed conditions"
    open_ended = listing(instrument.names[name] for name in undetermined)
    return (
        f"{', '.join(shown) or 'No skill for certain'} (undetermined: {open_ended})"
        if open_ended
        else ", ".join(shown) or "No skill"
    )
