"""A plan in words, for the page and the terminal."""

from collections.abc import Iterator

from app.planning.results import Plan, Present, Step
from app.wording import fine_percent, percent


def headline(plan: Plan) -> str:
    best = "The best strategy" if plan.optimal else "The best strategy found"
    if plan.first is None:
        return f"{best} gives no item, as none is worth its cost, and decides: {plan.tree.text}."
    return f"{best} starts with {plan.tree.text} and takes {plan.mean_items:.1f} items on average."


def verdicts(plan: Plan) -> list[str]:
    """How it stands against any strategy, and against the instrument's own."""
    risk = f"Its Bayes risk is {plan.risk:.6g}: {plan.mean_cost:.3g} for items and {plan.mean_loss:.3g} for errors."
    present = [_against_the_present(plan, plan.present)] if plan.present else []
    if plan.optimal:
        return [f"{risk} No strategy does better.", *present]
    gap = fine_percent(1 - plan.lower_bound / plan.risk) if plan.risk else "0"
    bound = f"No strategy gets under {plan.lower_bound:.6g}, which is {gap} less."
    advice = "More time or a lower limit of length may narrow that."
    if plan.present and plan.lower_bound < plan.risk / 2:
        advice = "With so wide a gap, looking ahead may well do better than this tree: compare strategies in a study."
    return [f"{risk} {bound} {advice}", *present]


def action(step: Step) -> str:
    if step.item is None:
        return f"Decide {step.text} ({percent(step.probability)} sure)"
    return f"Give {step.text}" + ("" if step.branches else ", and go on")


def outline(step: Step, indent: str = "") -> Iterator[str]:
    """The tree as lines of text."""
    if step.outcome is None:
        yield action(step)
    for branch in step.branches:
        last = branch is step.branches[-1]
        yield f"{indent}{'`-' if last else '|-'} {branch.outcome} ({fine_percent(branch.share)}): {action(branch)}"
        yield from outline(branch, indent + ("   " if last else "|  "))


def _against_the_present(plan: Plan, present: Present) -> str:
    opening = "The instrument’s present strategy has a risk"
    if present.high - present.low <= 0.001 * present.high:
        saved = 1 - plan.risk / present.high if present.high else 0
        return (
            f"{opening} of {present.high:.4g}, so this one saves {fine_percent(saved) if saved > 1e-6 else 'nothing'}."
        )
    if present.estimate is None:
        return f"{opening} between {present.low:.3g} and {present.high:.3g}. More time would tell more closely."
    behind = " It may be the better of the two." if present.estimate < plan.risk else ""
    return f"{opening} of roughly {present.estimate:.2g}, going by a sample of its tests.{behind}"
