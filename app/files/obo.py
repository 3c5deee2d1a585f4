"""The terms of an ontology in the OBO flat file format (https://owlcollab.github.io/oboformat/)."""

import re
from dataclasses import dataclass

from app.errors import InvalidError
from app.files.cells import label, quoted
from app.files.text import read_lines

_TAGS = {"data-version", "id", "name", "is_a", "synonym", "alt_id", "is_obsolete", "replaced_by"}
_QUOTED = re.compile(r'\s*"((?:[^"\\]++|\\.)*+)"')
_TRAILER = re.compile(r"\s(?:!|\{[^{}]*\}\s*(?:!|$))")
_ESCAPE = re.compile(r"\\(.)")

_Stanza = dict[str, list[str]]


@dataclass(frozen=True)
class Term:
    """`other_ids` are its alternative ids, and those of the obsolete terms that it replaces."""

    name: str
    parents: list[str]
    synonyms: list[str]
    other_ids: list[str]


@dataclass(frozen=True)
class Ontology:
    """`terms` are the live ones, by id, in the file's order."""

    version: str
    terms: dict[str, Term]
    obsolete: set[str]

    def under(self, root: str) -> dict[str, Term]:
        """`root` and all the terms that descend from it."""
        children: dict[str, list[str]] = {}
        for child, term in self.terms.items():
            for parent in term.parents:
                children.setdefault(parent, []).append(child)
        reached, waiting = {root}, [root]
        while waiting:
            new = set(children.get(waiting.pop(), ())) - reached
            reached |= new
            waiting += new
        return {term_id: term for term_id, term in self.terms.items() if term_id in reached}


def read_obo(name: str, content: bytes) -> Ontology:
    header, stanzas = _stanzas(name, content)
    terms: dict[str, Term] = {}
    replacements: dict[str, list[str]] = {}
    for line, tags in stanzas.items():
        if len(tags.get("id", [])) != 1:
            raise InvalidError(f"{name}, line {line}: the term should have exactly one id.")
        (term_id,) = tags["id"]
        if term_id in terms or term_id in replacements:
            raise InvalidError(f"{name}, line {line}: the term {quoted(term_id)} is defined a second time.")
        if "true" in tags.get("is_obsolete", []):
            replacements[term_id] = tags.get("replaced_by", [])
        else:
            parents = list(dict.fromkeys(tags.get("is_a", [])))
            terms[term_id] = Term(tags.get("name", [""])[0], parents, tags.get("synonym", []), tags.get("alt_id", []))
    for old, successors in replacements.items():
        for successor in successors:
            if successor in terms:
                terms[successor].other_ids.append(old)
    return Ontology(header.get("data-version", [""])[0], terms, set(replacements))


def _stanzas(name: str, content: bytes) -> tuple[_Stanza, dict[int, _Stanza]]:
    """The values of each tag in the header, and in each `[Term]` by the number of its first line."""
    header: _Stanza = {}
    terms: dict[int, _Stanza] = {}
    stanza = header
    for number, line in read_lines(name, content):
        tag, _, value = line.strip().partition(":")
        if tag.startswith("["):
            stanza = terms.setdefault(number, {}) if tag.startswith("[Term]") else {}
        elif tag == "synonym":
            if not (synonym := _QUOTED.match(value)):
                raise InvalidError(f"{name}, line {number}: the synonym is not between quotation marks.")
            stanza.setdefault(tag, []).append(_plain(synonym[1]))
        elif tag in _TAGS:
            stanza.setdefault(tag, []).append(_plain(_TRAILER.split(value, maxsplit=1)[0]))
    return header, terms


def _plain(text: str) -> str:
    return label(_ESCAPE.sub(lambda escape: " " if escape[1] in "ntW" else escape[1], text))
