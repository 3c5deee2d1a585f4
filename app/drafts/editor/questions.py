"""A question's wording, pictures and key, as the fields of a form."""

import itertools
import re
from collections.abc import Iterator
from string import ascii_lowercase

from app.drafts.editor.fields import Fields, Typed, put, spelt, ticked
from app.drafts.service import Json
from app.errors import InvalidError
from app.instruments.documents import validated
from app.questions.images import MAX_IMAGES, data_uri
from app.questions.markup import render
from app.questions.numbers import parse_number
from app.questions.schema import QUESTION, MultipleChoice, Number, Question, ShortText, SingleChoice

_TEXTS = ("type", "text", "answer", "tolerance", "simplest", "accepted", "case_sensitive", "picture", "alt")


def fields_of(question: Question | None) -> Fields:
    """Pictures travel in the form, so that a preview or a refusal loses none that is not saved yet."""
    fields: Fields = {**dict.fromkeys(_TEXTS, ""), "choices": [], "right": [], "images": []}
    if question is None:
        return fields
    fields.update(type=question.type, text=question.text)
    fields["images"] = [f"{uri} {name}" for name, uri in question.images.items()]
    match question:
        case SingleChoice() | MultipleChoice():
            key = [question.key] if isinstance(question.key, str) else question.key
            fields["choices"] = [choice.text for choice in question.choices]
            fields["right"] = [str(number) for number, choice in enumerate(question.choices, 1) if choice.id in key]
        case Number():
            fields.update(answer=question.key, tolerance=spelt(question.tolerance), simplest=ticked(question.simplest))
        case ShortText():
            fields.update(accepted="\n".join(question.key), case_sensitive=ticked(question.case_sensitive))
    return fields


def attach(typed: Typed, content: bytes | None) -> None:
    """Put an uploaded picture at the end of the wording. Until it has a description, it waits in `picture`."""
    if content is not None:
        try:
            typed.set("picture", [data_uri(content)])
        except InvalidError as error:
            raise InvalidError(str(error), "upload") from None
    if not typed.text("picture"):
        return
    if not typed.text("alt"):
        raise InvalidError("Describe the picture for those who cannot see it. You need not choose it again.", "alt")
    taken = _images(typed)
    name = next(name for number in itertools.count(1) if (name := f"picture-{number}") not in taken)
    description = re.sub(r"([^\w\s,.]|_)", r"\\\1", typed.text("alt"))
    typed.set("text", [f"{typed.text('text')}\n\n![{description}]({name})".strip()])
    typed.set("images", [*typed.all("images"), f"{typed.text('picture')} {name}"])
    typed.set("picture", [])
    typed.set("alt", [])


def question_in(typed: Typed, before: Question | None) -> Question | None:
    kind = typed.text("type")
    if not kind:
        return None
    if not typed.text("text"):
        raise InvalidError("Write the question.", "text")
    question: Json = {"type": kind, "text": typed.text("text")}
    if kind == "number":
        put(question, key=_number_key(typed), simplest=typed.flag("simplest"))
        put(question, tolerance=typed.number("tolerance", "The tolerance"))
    elif kind == "text":
        if not typed.lines("accepted"):
            raise InvalidError("Give at least one answer to accept.", "accepted")
        put(question, key=typed.lines("accepted"), case_sensitive=typed.flag("case_sensitive"))
    else:
        question |= _choices(typed, before)
    put(question, images=_images_shown(typed, [question, *question.get("choices", [])]))
    return validated(QUESTION, question)


def _number_key(typed: Typed) -> str:
    try:
        parse_number(typed.text("answer"))
    except ValueError as error:
        raise InvalidError(str(error), "answer") from None
    return typed.text("answer")


def _choices(typed: Typed, before: Question | None) -> Json:
    rows = zip(_choice_ids(before), enumerate(typed.all("choices"), 1), strict=False)
    filled = [(name, text, str(number) in typed.all("right")) for name, (number, text) in rows if text]
    key, single = [name for name, _, right in filled if right], typed.text("type") == "choice"
    if len(filled) < 2:
        raise InvalidError("Write at least two choices.", "choices")
    if not key or (single and len(key) > 1):
        raise InvalidError(f"Tick {'exactly' if single else 'at least'} one choice as right.", "choices")
    return {"choices": [{"id": name, "text": text} for name, text, _ in filled], "key": key[0] if single else key}


def _choice_ids(before: Question | None) -> Iterator[str]:
    """A choice keeps its id, by which recorded answers name it."""
    kept = [choice.id for choice in getattr(before, "choices", ())]
    fresh = itertools.chain(ascii_lowercase, map(str, itertools.count(27)))
    return itertools.chain(kept, (name for name in fresh if name not in kept))


def _images(typed: Typed) -> dict[str, str]:
    return {name: uri for uri, _, name in (held.partition(" ") for held in typed.all("images"))}


def _images_shown(typed: Typed, texts: list[Json]) -> dict[str, str]:
    """Deleting a picture's line deletes the picture."""
    images = _images(typed)
    marks = {name: f"#{number}" for number, name in enumerate(images)}
    html = "".join(render(holder["text"], marks) for holder in texts)
    shown = {name: uri for name, uri in images.items() if f'<img src="{marks[name]}"' in html}
    if len(shown) > MAX_IMAGES:
        raise InvalidError(f"A question has at most {MAX_IMAGES} pictures. Delete the line of one.", "text")
    return shown
