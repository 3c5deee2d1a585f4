"""What Moodle's two formats, GIFT and Moodle XML, have in common."""

import re
from collections.abc import Sequence

from app.errors import InvalidError
from app.files.banks.entries import Phrase, Phrases, Syntax

SYNTAXES: dict[str, Syntax] = {
    "html": "html",
    "markdown": "markdown",
    "plain": "plain",
    "plain_text": "plain",
    "moodle": "auto",
    "moodle_auto_format": "auto",
}


def category_path(written: str) -> tuple[str, ...]:
    """The names below the context and `top`. A doubled slash is part of a name."""
    path = re.sub(r"^(?:\$\w+\$(?:/|$))?(?:top(?:/|$))?", "", written.strip())
    return tuple(name.replace("//", "/").strip() for name in re.split(r"(?<!/)/(?!/)", path) if name.strip())


def short_answers(phrases: Sequence[Phrase], *, case_sensitive: bool = False) -> Phrases:
    """An asterisk stands for any characters, unless a backslash precedes it."""
    for phrase in phrases:
        if phrase.credit >= 1 and re.search(r"(?<!\\)\*", phrase.text):
            raise InvalidError(f"The answer “{phrase.text[:40]}” has a wildcard. List the accepted answers in full.")
    return Phrases([Phrase(text.replace("\\*", "*"), credit) for text, credit in phrases], case_sensitive)
