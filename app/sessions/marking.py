"""From an examinee's answer to an item's outcome, with partial credit where the item has categories."""

from collections.abc import Sequence

from app.instruments.kinds.base import Item
from app.instruments.outcomes import Outcome, categories_of, score_of
from app.questions.schema import Question, SingleChoice
from app.questions.scoring import credit, score


def delivered(item: Item) -> Question | None:
    """The question that an examinee can answer alone. A score is always entered by the examiner."""
    return None if score_of(item) else item.question


def rates_choices(item: Item, question: Question) -> bool:
    """Whether each choice is a category of its own, so that the key plays no part."""
    values = {category.text for category in categories_of(item)}
    return isinstance(question, SingleChoice) and all(choice.id in values for choice in question.choices)


def mark(item: Item, question: Question, answer: Sequence[str] | None) -> Outcome:
    """None is "I don't know", which gets the worst outcome. Only a wholly right answer gets the best."""
    categories = categories_of(item)
    if not categories:
        return 0 if answer is None else score(question, answer)
    if answer is None:
        return categories[0].value
    share = credit(question, answer)
    if rates_choices(item, question):
        return {category.text: category.value for category in categories}[next(filter(None, answer))]
    return categories[int(share * (len(categories) - 1))].value
