"""The Human Phenotype Ontology and its annotations as an exclusive network of rare diseases.

This module loads SciPy: import it only when there is an ontology to read.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from app.errors import InvalidError
from app.files.hpoa import read_diseases
from app.files.obo import Ontology, Term, read_obo
from core.errors import ModelError
from core.network.hierarchy import ancestors, passed_up
from core.order import Order

ROOT = "HP:0000118"

_MAX_LINE = 200
_MAX_LEAK = 0.99


def read_hpo(obo: tuple[str, bytes], annotations: tuple[str, bytes]) -> dict[str, object]:
    """The instrument document, not yet validated, from the names and contents of `hp.obo` and `phenotype.hpoa`.

    Its links are the direct ones only, since the engine passes them up to broader terms.
    """
    ontology = read_obo(*obo)
    if ROOT not in ontology.terms:
        raise InvalidError(f"{obo[0]}: there is no term {ROOT}, Phenotypic abnormality. Use hp.obo of an HPO release.")
    terms = ontology.under(ROOT)
    implies = {term_id: [parent for parent in term.parents if parent in terms] for term_id, term in terms.items()}
    diseases = read_diseases(*annotations, _current_ids(ontology, terms))

    caused = {disease_id: _links(disease.frequencies) for disease_id, disease in diseases.items()}
    try:
        leaks = _leaks(list(caused.values()), implies)
    except ModelError as error:
        raise InvalidError(f"{obo[0]}: {error}") from error
    links: dict[str, dict[str, float]] = {term_id: {} for term_id in terms}
    for disease_id, own in caused.items():
        for term_id, link in own.items():
            links[term_id][disease_id] = link

    version = ontology.version.removeprefix("hp/releases/")[:40]
    release = f"release {version}" if version else "undated release"
    return {
        "format": 1,
        "kind": "network",
        "title": f"Rare diseases (Human Phenotype Ontology, {release})",
        "description": (
            f"Made from the Human Phenotype Ontology and its annotations of OMIM diseases, {release}, by the Human "
            "Phenotype Ontology Consortium (https://hpo.jax.org). Not for patient care without validation."
        ),
        "exclusive": True,
        "conditions": [{"id": each, "name": disease.name[:_MAX_LINE]} for each, disease in diseases.items()],
        "items": [
            {
                "id": term_id,
                "name": term.name[:_MAX_LINE],
                "leak": leak,
                "links": links[term_id],
                "implies": implies[term_id],
                "synonyms": _synonyms(term),
            }
            for (term_id, term), leak in zip(terms.items(), leaks, strict=True)
        ],
    }


def _current_ids(ontology: Ontology, kept: Mapping[str, Term]) -> dict[str, str | None]:
    """Every id that the ontology knows, with the kept term that it stands for, if any."""
    ids: dict[str, str | None] = dict.fromkeys(ontology.obsolete)
    ids |= {other: each if each in kept else None for each, term in ontology.terms.items() for other in term.other_ids}
    return ids | {each: each if each in kept else None for each in ontology.terms}


def _links(frequencies: Mapping[str, float]) -> dict[str, float]:
    """link = frequency x 0.5 / (1 + S / 10), where S is the sum of the disease's frequencies.

    Annotations pile up over a lifetime and a literature. One patient at one visit shows only a share of them,
    and the longer the list, the smaller the share.
    """
    share = 0.5 / (1 + sum(frequencies.values()) / 10)
    return {term_id: _rounded(frequency * share) for term_id, frequency in frequencies.items()}


def _leaks(caused: Sequence[Mapping[str, float]], implies: Order) -> list[float]:
    """Each term's background rate: (the sum of its passed-up links + 0.1) / the number of diseases."""
    place = {term_id: index for index, term_id in enumerate(implies)}
    values = np.array([link for own in caused for link in own.values()])
    columns = np.array([place[term_id] for own in caused for term_id in own])
    direct = csr_array((values, columns, np.cumsum([0, *map(len, caused)])), shape=(len(caused), len(place)))
    rates = (passed_up(direct, ancestors(implies)).sum(axis=0) + 0.1) / len(caused)
    return [_rounded(min(rate, _MAX_LEAK)) for rate in rates.tolist()]


def _synonyms(term: Term) -> list[str]:
    others = (other[:_MAX_LINE] for other in (*term.synonyms, *term.other_ids) if other and other != term.name)
    return list(dict.fromkeys(others))


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
