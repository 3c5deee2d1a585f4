"""Documents of the kind `pooling`."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from app.instruments.fields import Line, Name, Part, Probability, must_differ
from app.instruments.kinds.base import BaseDocument, Feature, Item
from app.instruments.kinds.losses import Loss, PerFeature
from core.pooling.model import MAX_SPECIMENS, SEPARATOR

MAX_BATCH = 1536
MISSED, FALSE = 200, 20
"""The default losses, in assays."""


class Specimen(Feature):
    prior: Probability = Field(description="The chance that it is positive, before any test.")
    position: Line = Field("", description="Where it stands on the plate or rack, such as B7.")

    @field_validator("id")
    @classmethod
    def _has_no_separator(cls, name: Name) -> Name:
        if SEPARATOR in name:
            raise ValueError(f"A specimen's id cannot hold a comma, which separates those of a pool: {name}")
        return name


class Assay(Part):
    sensitivity: Probability = Field(description="The chance that a positive specimen tests positive by itself.")
    specificity: Probability = Field(description="The chance that a pool with no positive specimen tests negative.")
    max_pool: int = Field(
        16, ge=1, le=MAX_BATCH, description=f"No pool of over {MAX_SPECIMENS} is used, whatever this."
    )
    dilution: float = Field(
        0, ge=0, le=1, description="h: with r positive of n, the sensitivity is multiplied by r / (r + h (n - r))."
    )

    @model_validator(mode="after")
    def _beats_chance(self) -> Self:
        if self.sensitivity + self.specificity <= 1 + 1e-9:
            raise ValueError(
                "The assay is no better than chance: its sensitivity and specificity must add up to more than 1"
            )
        return self


class PoolingDocument(BaseDocument):
    """A batch of specimens. An item is a pool: a list of their ids."""

    kind: Literal["pooling"]
    specimens: list[Specimen] = Field(min_length=1, max_length=MAX_BATCH)
    assay: Assay
    loss: Loss = Field(
        PerFeature(missed=MISSED, false=FALSE), description="The cost of a wrong call, in assays. Only plans use it."
    )

    @property
    def features(self) -> list[Specimen]:
        return self.specimens

    @property
    def items(self) -> list[Item]:
        """Pools are made as they are needed."""
        return []

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        must_differ((specimen.id for specimen in self.specimens), "specimen id")
        must_differ((specimen.position for specimen in self.specimens if specimen.position), "position")
        return self
