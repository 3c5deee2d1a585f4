"""Documents of the kinds `skills` and `poset`."""

from collections.abc import Collection
from typing import Literal, Self

from pydantic import Field, model_validator

from app.errors import listing
from app.instruments.fields import Name, Part, Probability, Weight, must_differ, must_exist
from app.instruments.kinds.base import BaseDocument, Feature, Item
from app.instruments.kinds.responses import SIDES, Graded
from app.questions.schema import MultipleChoice, SingleChoice
from app.wording import spoken

MAX_ITEMS = 10_000
MAX_SKILLS = 200
MAX_STATES = 2_000
MAX_GENERAL_SKILLS = 8
MAX_LEVELS = 9


DEFAULT_SLIP = 0.1
TYPED_GUESS = 0.05
UNSEEN_GUESS = 0.2


class ScoredItem(Item):
    """Without a guess or a slip it gets the default for its type of question, and the instrument is uncalibrated."""

    guess: Probability | None = None
    slip: Probability | None = None
    response: Graded | None = Field(None, description="Categories or a score, in place of right and wrong.")

    @property
    def guess_in_force(self) -> float:
        if self.guess is not None:
            return self.guess
        match self.question:
            case None:
                return UNSEEN_GUESS
            case SingleChoice(choices=choices):
                return 1 / len(choices)
            case MultipleChoice(choices=choices):
                return max(TYPED_GUESS, 1 / ((1 << len(choices)) - 1))
            case _:
                return TYPED_GUESS

    @property
    def slip_in_force(self) -> float:
        return DEFAULT_SLIP if self.slip is None else self.slip

    @property
    def on_defaults(self) -> bool:
        if self.response:
            return self.response.distributions is None
        return self.guess is None or self.slip is None

    def sides(self) -> list[str]:
        """The keys of the response's distributions, in the order of the engine's levels."""
        return list(SIDES)

    @model_validator(mode="after")
    def _response_fits(self) -> Self:
        if not self.response:
            return self
        if (self.guess, self.slip) != (None, None):
            raise ValueError("An item with a `response` has distributions, and no guess or slip")
        if self.response.distributions is not None and set(self.response.distributions) != set(self.sides()):
            raise ValueError(f"Give one distribution for each of {listing(self.sides())}")
        return self


def steps_of(skill: str, levels: Collection[str]) -> list[str]:
    return [f"{skill}:{level}" for level in levels] or [skill]


class Skill(Feature):
    prerequisites: list[Name] = Field([], description="The skills that must be mastered first.")
    prior: Probability | None = Field(
        None,
        description="The chance of mastery once the prerequisites are mastered; 0.5 if only others have one.",
    )
    levels: list[Name] = Field(
        [],
        max_length=MAX_LEVELS,
        description="From the lowest to the highest. Everything else then names a level, as `skill:level`.",
    )

    @model_validator(mode="after")
    def _has_several_levels(self) -> Self:
        if len(self.levels) == 1:
            raise ValueError("List at least two levels, or none. Lacking the skill is not a level")
        return self

    @property
    def steps(self) -> list[str]:
        """The ids of its features."""
        return steps_of(self.id, self.levels)

    def expanded(self) -> list["Skill"]:
        """Each level as a skill that builds on the one below, and is reached from it with the chance `prior`."""
        if not self.levels:
            return [self]
        needs = [self.prerequisites, *([step] for step in self.steps[:-1])]
        name, first = self.name or spoken(self.id), self.steps[0]
        return [
            Skill.model_construct(
                id=step,
                name=f"{name} ({'level ' * level.isdecimal()}{level})",
                description=self.description if step == first else "",
                prerequisites=below,
                prior=self.prior,
            )
            for step, level, below in zip(self.steps, self.levels, needs, strict=True)
        ]


class SkillsItem(ScoredItem):
    skills: list[Name]
    model: Literal["dina", "dino", "gdina"] = Field(
        "dina",
        description="`dina` needs all of the skills, `dino` any of them; `gdina` gives `probabilities`.",
    )
    probabilities: dict[str, Probability] | None = Field(
        None,
        description='Of success, for each pattern of the item\'s skills: "10" has only the first of two.',
    )

    @property
    def on_defaults(self) -> bool:
        return self.probabilities is None and super().on_defaults

    def sides(self) -> list[str]:
        if self.model == "gdina":
            return self.patterns()
        return list(reversed(SIDES) if self.model == "dino" else SIDES)

    def patterns(self) -> list[str]:
        """In the engine's order, where the first skill is the lowest bit."""
        if len(self.skills) > MAX_GENERAL_SKILLS:
            raise ValueError(f"A gdina item has at most {MAX_GENERAL_SKILLS} skills")
        bits = range(len(self.skills))
        return ["".join(str(level >> bit & 1) for bit in bits) for level in range(1 << len(bits))]

    @model_validator(mode="after")
    def _has_its_parameters(self) -> Self:
        if self.response and self.probabilities is not None:
            raise ValueError("An item with a `response` has distributions, and no `probabilities`")
        if not self.response and (self.model == "gdina") != (self.probabilities is not None):
            raise ValueError("The model gdina and `probabilities` go together")
        if self.model == "gdina" and (self.guess, self.slip) != (None, None):
            raise ValueError("A gdina item has no guess or slip")
        patterns = self.patterns() if self.model == "gdina" else []
        if self.probabilities is not None and set(self.probabilities) != set(patterns):
            raise ValueError(f"Give one probability for each of the patterns {listing(patterns)}")
        return self


class Profile(Part):
    state: list[Name] = Field(description="The skills mastered.")
    probability: Weight = Field(description="A weight; the weights are normalised.")


class SkillsDocument(BaseDocument):
    """Without a prior, every profile that respects the prerequisites is equally likely."""

    kind: Literal["skills"]
    skills: list[Skill] = Field(min_length=1, max_length=MAX_SKILLS)
    items: list[SkillsItem] = Field(max_length=MAX_ITEMS)
    prior: list[Profile] | None = Field(None, min_length=1, description="No other profile is possible.")

    @property
    def features(self) -> list[Skill]:
        return [feature for skill in self.skills for feature in skill.expanded()]

    @property
    def order(self) -> dict[str, list[str]]:
        return {skill.id: skill.prerequisites for skill in self.features}

    def highest(self, features: Collection[str]) -> list[str]:
        """Without the levels that a higher one among them implies."""
        lower = {step for skill in self.skills for step in [step for step in skill.steps if step in features][:-1]}
        return [feature for feature in features if feature not in lower]

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        must_differ((skill.id for skill in self.skills), "skill id")
        must_differ((item.id for item in self.items), "item id")
        must_differ((skill.id for skill in self.features), "level")
        known, levelled = self.order, {skill.id: skill.steps for skill in self.skills if skill.levels}
        if len(known) > MAX_SKILLS:
            raise ValueError(f"There can be at most {MAX_SKILLS} skills, counting each level as one")
        for names, owner in [
            *((skill.prerequisites, f"the prerequisites of {skill.id}") for skill in self.skills),
            *((item.skills, f"item {item.id}") for item in self.items),
            *((profile.state, "the prior") for profile in self.prior or ()),
        ]:
            for bare in (name for name in names if name in levelled and name not in known):
                raise ValueError(f"The skill {bare} has levels. In {owner}, name one of {listing(levelled[bare])}")
            must_exist(names, known, "skill", owner)
        must_differ((str(sorted(profile.state)) for profile in self.prior or ()), "profile in the prior")
        if self.prior and any(skill.prior is not None for skill in self.skills):
            raise ValueError("Give a prior for each skill or a list of profiles, not both")
        return self


class State(Feature):
    covers: list[Name] = Field([], description="The states directly below this one.")
    prior: Weight | None = Field(None, description="A weight, for every state or for none.")


class PosetItem(ScoredItem):
    state: Name = Field(description="Success has probability 1 - slip at or above this state, else guess.")


class PosetDocument(BaseDocument):
    kind: Literal["poset"]
    states: list[State] = Field(min_length=1, max_length=MAX_STATES)
    items: list[PosetItem] = Field([], max_length=MAX_ITEMS)

    @property
    def features(self) -> list[State]:
        return self.states

    @property
    def order(self) -> dict[str, list[str]]:
        return {state.id: state.covers for state in self.states}

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        must_differ((state.id for state in self.states), "state id")
        must_differ((item.id for item in self.items), "item id")
        known = self.order
        for state in self.states:
            must_exist(state.covers, known, "state", f"the covers of {state.id}")
        for item in self.items:
            must_exist([item.state], known, "state", f"item {item.id}")
        without = [state.id for state in self.states if state.prior is None]
        if 0 < len(without) < len(self.states):
            raise ValueError(f"Give a prior to every state or to none. There is none for {listing(without)}")
        return self
