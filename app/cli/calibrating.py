"""The command that estimates an instrument's parameters from recorded responses."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.common import AsJson, emit, progress_bar, table
from app.cli.inputs import takes_instrument
from app.cli.studies import PEOPLE_START, Missing, People, Responses, check_target, recorded_in, write
from app.wording import counted, percent

if TYPE_CHECKING:
    from app.calibration.results import Calibration, Estimate, ItemResult, SideResult
    from app.instruments.instrument import Instrument


@takes_instrument
def calibrate(
    instrument: "Instrument",
    responses: Responses,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT.json", help="Where to write the new instrument.")],
    model: Annotated[
        Literal["dina", "dino", "gdina"] | None, typer.Option(help="For every item. By default each keeps its own.")
    ] = None,
    monotone: Annotated[
        bool, typer.Option("--monotone", help="More skills never lower the chance of success.")
    ] = False,
    anchor: Annotated[
        list[str] | None, typer.Option(metavar="ITEM", help="Hold this item's parameters fixed. May be repeated.")
    ] = None,
    density: Annotated[
        Literal["normal", "smooth"] | None,
        typer.Option(help="For every score: a normal on each side, or a smooth density of any form."),
    ] = None,
    people: People = None,
    missing: Missing = "unknown",
    as_json: AsJson = False,
) -> None:
    """Estimate the items' parameters and the prior from responses. The instrument may be a bare Q-matrix."""
    from app.calibration import fitting
    from app.calibration.results import Options
    from app.instruments.documents import as_text

    instrument.must_not_be_a_batch("Calibration")
    check_target(out, ".json")
    check_target(people, ".csv", PEOPLE_START)
    recorded = recorded_in(responses, instrument, missing)
    with progress_bar("Calibrating") as progress:
        options = Options(model=model, monotone=monotone, anchors=tuple(anchor or ()), density=density)
        fitted = fitting.calibrate(instrument, recorded, options, progress)
    write(out, as_text(fitted.instrument.document))
    if people:
        write(people, fitted.people_csv)
    if not as_json:
        _tables(fitted.calibration)
    wrote = f"Wrote {out}{f' and {people}' if people else ''}."
    emit(fitted.calibration.model_dump() | {"out": out}, as_json, "\n".join([*_summary(fitted.calibration), wrote]))


def _tables(found: "Calibration") -> None:
    if found.kind == "network":
        table(
            ["Condition", "Cases", "Prior (SE)"], ((one.id, one.cases, _shown(one.prior)) for one in found.conditions)
        )
        return
    for headings, graded in [(("Guess (SE)", "Slip (SE)"), False), (("Without the skills", "With them"), True)]:
        if items := [item for item in found.items if bool(item.graded) == graded]:
            table(["Item", "Responses", *headings, "RMSD", ""], map(_item_row, items))
    table(
        ["Skill" if found.kind == "skills" else "At or above", "Prevalence", "Classified rightly"],
        ((skill.id, percent(skill.prevalence), percent(skill.accuracy)) for skill in found.skills),
    )


def _item_row(item: "ItemResult") -> list[object]:
    marks = {"anchor": item.anchored, "thin": item.thin, "misfit": item.misfit}
    rmsd, note = "" if item.rmsd is None else f"{item.rmsd:.3f}", ", ".join(filter(marks.__getitem__, marks))
    ends = [_side(item.graded.sides[end]) for end in (0, -1)] if item.graded else map(_shown, (item.guess, item.slip))
    return [item.id, f"{item.responses:,}", *ends, rmsd, note]


def _side(side: "SideResult") -> str:
    if side.mean and side.sd:
        return f"mean {side.mean.value:.4g}, SD {side.sd.value:.3g}"
    return " ".join(f"{chance.value:.2f}" for chance in side.chances)


def _shown(estimate: "Estimate") -> str:
    return f"{estimate.value:.3f}" + ("" if estimate.se is None else f" ({estimate.se:.3f})")


def _summary(found: "Calibration") -> Iterator[str]:
    yield (
        f"Fitted {counted(found.parameters, 'parameter')} to {counted(found.subjects, 'subject')} "
        f"in {found.seconds:.2f} s."
    )
    srmsr = f", SRMSR {found.fit.srmsr:.3f}" if found.fit and found.fit.srmsr is not None else ""
    yield f"Log-likelihood {found.loglik:.3f}, AIC {found.aic:.1f}, BIC {found.bic:.1f}{srmsr}."
    for item in found.items:
        if better := item.suggestion:
            yield (
                f"Suggestion: {item.id} may need {', '.join(better.skills)} (PVAF {better.pvaf:.2f}) "
                f"in place of {', '.join(item.skills) or 'no skill'} ({better.current_pvaf:.2f})."
            )
    yield from (f"Warning: {warning}" for warning in found.warnings)
