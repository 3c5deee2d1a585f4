"""What a calibration is asked to do, and what it found."""

from typing import Literal

from pydantic import BaseModel

from app.instruments.fields import Part

ItemModel = Literal["dina", "dino", "gdina"]
Density = Literal["normal", "smooth"]


class Options(Part):
    """How to calibrate. A network takes only `anchors`."""

    model: ItemModel | None = None
    """None leaves each item the model that it has."""
    monotone: bool = False
    """Whether having more skills may never lower the chance of a right answer."""
    anchors: tuple[str, ...] = ()
    """The ids of the items whose parameters stay as they are."""
    density: Density | None = None
    """The form of the scores' distributions. None leaves each the form that it has, which at first is normal."""


class Estimate(BaseModel):
    """It has no standard error where it was held, or is a probability of 0 or 1."""

    value: float
    se: float | None = None


class PatternEstimate(Estimate):
    """The chance of a right answer with just these of the item's skills."""

    skills: list[str]


class Suggestion(BaseModel):
    """Other skills for an item, with the proportion of variance that they account for."""

    skills: list[str]
    pvaf: float
    current_pvaf: float


class SideResult(BaseModel):
    """The outcomes of those who lack an item's skills or have them; for G-DINA, of those with just these."""

    skills: list[str]
    people: float
    """How many of those who were given the item are expected to be on this side."""
    chances: list[Estimate] = []
    """Of each category."""
    mean: Estimate | None = None
    sd: Estimate | None = None
    shares: list[float] = []
    """Of equal bands of scores, from the lowest to the highest."""


class GradedResult(BaseModel):
    """What is estimated for an item with categories or a score."""

    categories: list[str]
    scale: str
    """A score's range, norms and direction, in words."""
    sides: list[SideResult]
    """From that with none of the skills to that with all."""
    backwards: bool
    """The data ran against the stated direction, so the sides were not allowed to differ in that way."""


class ItemResult(BaseModel):
    """An item of a skills or poset instrument. If it is `graded`, the better half of its outcomes counts as right."""

    id: str
    model: ItemModel
    skills: list[str]
    """On an explicit poset, the item's state."""
    responses: int
    right: int
    guess: Estimate
    """For G-DINA, of the pattern with none of the skills; `slip` is of that with all."""
    slip: Estimate
    patterns: list[PatternEstimate] = []
    """For G-DINA only."""
    rmsd: float | None
    """The root mean square gap between observed and expected rates of right answers."""
    misfit: bool
    anchored: bool
    thin: bool
    """Too few responses: the estimates were kept near the previous parameters."""
    suggestion: Suggestion | None = None
    graded: GradedResult | None = None


class SkillResult(BaseModel):
    """A skill; on an explicit poset, being at or above a state."""

    id: str
    name: str = ""
    prevalence: float
    accuracy: float
    """The expected share of these people who are classified rightly on it."""


class OverallFit(BaseModel):
    """How well the model gives the correlations of items that were answered together."""

    srmsr: float | None
    """The root mean square gap between observed and expected correlations."""
    pairs: int
    worst_pair: tuple[str, str] | None
    worst_gap: float | None
    accuracy: float
    """The expected share of these people whose whole state is decided rightly."""


class ConditionResult(BaseModel):
    """A condition of a network, and how many cases had it."""

    id: str
    cases: int
    prior: Estimate
    thin: bool


class FindingResult(BaseModel):
    """A finding of a network. `responses` counts the cases in which it was known."""

    id: str
    responses: int
    present: int
    leak: Estimate
    links: dict[str, Estimate]
    anchored: bool
    thin: bool


class Calibration(BaseModel):
    """Networks fill `conditions` and `findings`; the other kinds `items`, `skills` and `fit`."""

    kind: Literal["skills", "poset", "network"]
    options: Options
    loglik: float
    converged: bool
    iterations: int
    seconds: float
    aic: float
    bic: float
    parameters: int
    subjects: int
    warnings: list[str]
    items: list[ItemResult] = []
    skills: list[SkillResult] = []
    fit: OverallFit | None = None
    conditions: list[ConditionResult] = []
    findings: list[FindingResult] = []
