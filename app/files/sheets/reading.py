"""One instrument from any number of tables."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from app.errors import InvalidError, listing
from app.files import cells
from app.files.imported import Imported
from app.files.sheets.networks import read_network
from app.files.sheets.recognition import NETWORK_ROLES, Role, Sheet, settle_roles
from app.files.sheets.report import Report
from app.files.sheets.settings import AS_WRITTEN, read_settings
from app.files.sheets.skills import Tables, read_poset, read_skills
from app.files.sheets.survey import survey
from app.files.tables import Table

_ROLES = {
    "network": NETWORK_ROLES,
    "poset": (Role.STATES, Role.ITEMS),
    "skills": (Role.ITEMS, Role.SKILLS, Role.STRUCTURE, Role.PROFILES),
}
_WANTED = (
    "A Q-matrix has a column headed item and one for each skill; questions have the columns question and key; "
    "a network has condition, finding and probability."
)


def read_tables(
    files: Mapping[str, bytes],
    title: str,
    *,
    exclusive: bool = False,
    as_written: bool = False,
    bank: Mapping[str, Any] | None = None,
) -> Imported:
    """`title` serves unless a table of settings has one. The tables may add to the document of a question `bank`.

    Unless `as_written`, nothing is ruled out for good: probabilities are kept off 0 and 1, and weights off 0.
    """
    report, bank = Report(as_written), bank or {}
    sheets = survey(files, report)
    settle_roles(sheets, _ids(bank))
    tables = _by_role(sheets, report)
    if not bank and not any(tables.values()):
        raise _nothing_known(title, sheets, report)

    document: dict[str, Any] = {"format": 1, "kind": _kind(tables), "title": title, **bank}
    declared = {name: value for table in tables[Role.SETTINGS] for name, value in read_settings(table, report).items()}
    report.as_written |= bool(declared.pop(AS_WRITTEN, False))
    document |= declared
    _check_one_kind(document["kind"], tables)
    if document["kind"] == "network":
        document["exclusive"] = exclusive or bool(document.get("exclusive"))
        if not (tables[Role.LINKS] or tables[Role.MATRIX] or "kind" in declared):
            raise InvalidError(
                f"{title}: there is no table of links. Add one with the columns condition, finding and probability."
            )
        document |= read_network(tables, report, exclusive=document["exclusive"])
    elif document["kind"] == "poset":
        document |= read_poset(tables, report)
    else:
        document |= read_skills(tables, bank, report)
        if not document["skills"] or not (document["items"] or "kind" in declared):
            raise _no_items(title, sheets, report)
    responses = _responses([sheet for sheet in sheets if not sheet.role], _ids(document), report)
    unused = {left.name for left in report.left_out}
    understood = [f"{sheet.source}: {sheet.role}." for sheet in sheets if sheet.role and sheet.source not in unused]
    return Imported(document, report.left_out, report.notes, responses, understood + report.understood)


def tables_beside(files: Mapping[str, bytes], source: str, document: dict[str, Any]) -> Imported:
    """Beside a document that is complete, a table can only hold responses."""
    report = Report()
    sheets = survey(files, report)
    settle_roles(sheets, _ids(document))
    for sheet in sheets:
        if sheet.role:
            raise InvalidError(
                f"{sheet.source} holds {sheet.role}, but {source} is a whole instrument. Give one or the other."
            )
    responses = _responses([sheet for sheet in sheets if not sheet.role], _ids(document), report)
    return Imported(document, report.left_out, responses=responses)


def _ids(document: Mapping[str, Any]) -> list[str]:
    """The document is not yet validated."""
    items = document.get("items")
    return [str(item.get("id")) for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _by_role(sheets: Sequence[Sheet], report: Report) -> Tables:
    tables: dict[Role, list[Table]] = {role: [] for role in Role}
    for sheet in sheets:
        if sheet.role and len(sheets) > 1 and not any(map(any, sheet.grid.head[sheet.row :])):
            report.leave_out(sheet.source, "There is nothing under the header.")
        elif sheet.role:
            tables[sheet.role].append(sheet.table)
    if len(tables[Role.SETTINGS]) > 1:
        raise InvalidError(
            f"{listing(table.source for table in tables[Role.SETTINGS])} each hold an instrument's settings. Give one."
        )
    return tables


def _kind(tables: Tables) -> str:
    return "network" if any(tables[role] for role in NETWORK_ROLES) else "poset" if tables[Role.STATES] else "skills"


def _check_one_kind(kind: str, tables: Tables) -> None:
    if kind not in _ROLES:
        raise InvalidError(f"{tables[Role.SETTINGS][0].source}: the kind should be one of {listing(_ROLES)}.")
    for role, found in tables.items():
        if found and role not in (*_ROLES[kind], Role.SETTINGS, Role.IMAGES):
            others = listing(table.source for own in (*_ROLES[kind], Role.SETTINGS) for table in tables[own])
            raise InvalidError(
                f"{found[0].source} holds {role}, but {others or 'the question bank'} would make an instrument of "
                f"the kind {kind}. Give the tables of one instrument."
            )


def _responses(sheets: Sequence[Sheet], items: Collection[str], report: Report) -> str | None:
    found = None
    for sheet in sheets:
        if sheet.is_long_responses:
            report.leave_out(sheet.source, "Responses are read with a row for each subject and a column for each item.")
        elif not sheet.is_headed_by(items):
            why = "It looks like responses, but to other items." if sheet.is_binary else "Its headings are not known."
            report.leave_out(sheet.source, why)
        elif found:
            report.leave_out(sheet.source, f"It holds responses, and so does {found.source}.")
        else:
            found = sheet
    return found.file if found else None


def _nothing_known(title: str, sheets: Sequence[Sheet], report: Report) -> InvalidError:
    for sheet in sheets:
        if sheet.is_binary:
            return InvalidError(
                f"{sheet.source}: this looks like recorded responses, which do not say what each item tests. Give a "
                "Q-matrix with it: a table with a column headed item, and a column of 1s and 0s for each skill. "
                "If this is the Q-matrix, add that column of items."
            )
    if not sheets or report.left_out:
        return _no_items(title, sheets, report)
    headings = listing(map(cells.quoted, filter(None, sheets[0].headings)))
    return InvalidError(f"{sheets[0].source}, row {sheets[0].row}: no table is known by {headings}. {_WANTED}")


def _no_items(title: str, sheets: Sequence[Sheet], report: Report) -> InvalidError:
    source = listing(dict.fromkeys(sheet.file for sheet in sheets)) or title
    reasons = "".join(f" Left out {name}: {why}" for name, why in report.left_out[:5])
    return InvalidError(f"{source}: there is no item with a skill or a question. {_WANTED}{reasons}")
