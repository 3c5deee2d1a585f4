"""The order in which one examinee sees a question's choices."""

import hashlib
import re
from collections.abc import Sequence

from app.questions.schema import Choice

_LAST = re.compile(
    r"\b(all|none|both|neither|any) of (the above|these|them|the (other|preceding)s?)\b|^(other|none|neither|both)\W*$",
    re.IGNORECASE,
)
_BY_PLACE = re.compile(
    r"^(both |only |neither |either )?\(?[a-e]\)?((, ?| and | or | nor |, and )\(?[a-e]\)?)+( only)?\W*$", re.I
)
_ON_A_SCALE = re.compile(
    r"(\d\W+)?((strongly|somewhat|slightly|very|quite|almost|not|mostly) )*"
    r"(true|false|yes|no|(dis)?agree|neutral|never|rarely|seldom|sometimes|often|usually|always|at all|a little|a lot"
    r"|(un)?likely|(dis)?satisfied|poor|fair|good|excellent|mild|moderate|severe|low|medium|high)\W*",
    re.IGNORECASE,
)


def shuffled(choices: Sequence[Choice], key: str) -> list[Choice]:
    """The same order for the same key, on any server and in any release.

    True and false, a scale, and choices that name others by letter keep their order. "None of the above" and its
    like keep their place, and nothing moves across them.
    """
    texts = [re.sub(r"[*_]", "", choice.text).strip() for choice in choices]
    graded = sum(bool(_ON_A_SCALE.fullmatch(text)) for text in texts)
    if 2 * graded > len(texts) or any(map(_BY_PLACE.match, texts)):
        return list(choices)
    places, block = {}, 0
    for choice, text in zip(choices, texts, strict=True):
        stays = bool(_LAST.search(text))
        places[choice.id] = block + stays, hashlib.sha256(f"{key}\n{choice.id}".encode()).digest()
        block += 2 * stays
    return sorted(choices, key=lambda choice: places[choice.id])
