"""Tables with a row for each item: Q-matrices, questions and parameters, apart or in one."""

from collections.abc import Iterable, Sequence
from typing import Any

from app.errors import InvalidError, listing
from app.files import cells, literals
from app.files.sheets.graded import fill_graded, take_graded
from app.files.sheets.headings import Columns
from app.files.sheets.levels import Skills
from app.files.sheets.parameters import fill_parameters, take_parameters
from app.files.sheets.parts import Parts, refuse_totals
from app.files.sheets.q_matrix import read_needs
from app.files.sheets.questions import read_questions
from app.files.sheets.report import Report
from app.files.tables import Column, Table


class _ItemTable:
    def __init__(self, table: Table, features: Parts, report: Report) -> None:
        self.table = table
        self.columns = columns = Columns(table)
        self.questions = read_questions(columns, report)
        self.names = columns.take("item", "question", "id")
        self.graded = take_graded(columns)
        if not isinstance(features, Skills):
            self.parameters = take_parameters(columns, "guess", "slip")
            self.state, self.needs = columns.take("state"), None
        else:
            self.parameters = take_parameters(columns, "guess", "slip", "model")
            self.state, self.needs = None, read_needs(columns, features, report)
        if self.names:
            refuse_totals(table, self.names, "an item")

    @property
    def defines_items(self) -> bool:
        return bool(self.questions or self.needs or self.state)


def read_items(tables: Sequence[Table], items: Parts, features: Parts, report: Report) -> None:
    """Add to `items`, and to `features`, which are skills or states. Items that are there already are all there are."""
    closed = bool(items.by_id)
    read = [_ItemTable(table, features, report) for table in tables]
    needs: dict[str, tuple[list[str], str]] = {}
    invalid = set()
    for each in sorted(read, key=lambda each: (not each.defines_items, not each.names)):
        table = each.table
        if not each.defines_items and not ((each.parameters or each.graded) and each.names):
            held = listing(cells.quoted(column.heading) for column in each.columns.rest) or "no other column"
            report.leave_out(table.source, f"It gives its items no skills, questions or parameters. It has {held}.")
            continue
        ids = _ids(each, items, report, adding=each.defines_items and not closed)
        fill_parameters(items, table, each.parameters, ids, report)
        if each.graded:
            fill_graded(items, table, each.graded, ids, report)
        if each.state:
            items.fill("state", table, each.state, ids, table.read(each.state, features.find))
        if each.needs:
            _give_skills(each, ids, items, needs)
        if each.questions:
            invalid |= give_questions(table, each.questions, ids, items, report)
        if not each.questions and (column := each.columns.take("question")):
            report.leave_column(table, column, "Questions are read only with their answers, in a column headed key.")
        report.leave_rest(each.columns, "It is not a column of 1s and 0s, nor one whose heading is known.")
    for item in invalid:
        del items.by_id[item]


def give_questions(
    table: Table,
    questions: Iterable[dict[str, Any] | cells.CellError | None],
    ids: Sequence[str | None],
    items: Parts,
    report: Report,
) -> set[str]:
    """Returns the items whose questions are invalid."""
    invalid = set()
    for row, item, question in zip(table.rows, ids, questions, strict=True):
        if item and isinstance(question, cells.CellError):
            report.leave_out(f"{table.source}, row {row} ({item})", str(question))
            invalid.add(item)
        elif item and question and items.by_id[item].setdefault("question", question) != question:
            raise InvalidError(f"{table.source}, row {row}: {item} already has another question. Keep one of them.")
    return invalid


def read_images(table: Table, items: Parts, report: Report) -> None:
    columns = Columns(table)
    names, images, data = (table.read(columns.need(word), literals.prose) for word in ("item", "image", "data"))
    for row, name, image, address in zip(table.rows, names, images, data, strict=True):
        if question := items.by_id.get(name if name in items.by_id else items.get(name), {}).get("question"):
            question.setdefault("images", {})[image] = address
        else:
            report.leave_out(f"{table.source}, row {row} ({image})", f"There is no question {name}.")
    report.leave_rest(columns)


def _ids(each: _ItemTable, items: Parts, report: Report, *, adding: bool) -> list[str | None]:
    table, names = each.table, each.names or _numbered(each, items, report)
    known = table.read(names, items.get)
    if items.by_id and not any(known) and (not adding or _completes(each, items)):
        raise InvalidError(
            f"{table.source}: none of its items ({listing(names.cells, 4)}) is among those of the other files "
            f"({listing(items.by_id, 4)}). Give them the same ids, in a column headed item."
        )
    ids: list[str | None] = list(table.read(names, items.add)) if adding else known
    pairs = len(table.columns) == 2 and Columns(table).find("skill")  # A row for each item and skill.
    rows: dict[str, int] = {}
    for index, (item, row) in enumerate(zip(ids, table.rows, strict=True)):
        if item is None:
            report.leave_out(f"{table.source}, row {row} ({names.cells[index]})", "No other table has this item.")
        elif rows.setdefault(item, row) != row and not pairs:
            raise table.fault(names, index, f"row {rows[item]} has the same item. Give each item an id of its own.")
    return ids


def _completes(each: _ItemTable, items: Parts) -> bool:
    """Whether one has only the skills and the other only the questions, so that they must be of the same items."""
    has_skills, has_questions = (any(field in item for item in items.listed) for field in ("skills", "question"))
    return bool(each.needs) != has_skills and bool(each.questions) != has_questions


def _numbered(each: _ItemTable, items: Parts, report: Report) -> Column:
    first = 1 + sum("question" in item for item in items.listed) if each.questions else 1
    while each.questions and "question" in items.by_id.get(f"q{first}", {}):
        first += 1
    names = [f"q{first + index}" for index in range(len(each.table.rows))]
    report.note(f"{each.table.source}: there is no column of ids, so the items are {names[0]} to {names[-1]}.")
    return Column("A", "", names)


def _give_skills(
    each: _ItemTable, ids: Sequence[str | None], items: Parts, earlier: dict[str, tuple[list[str], str]]
) -> None:
    own: dict[str, list[str]] = {}
    for item, skills in zip(ids, each.needs or (), strict=True):
        if item:
            own[item] = list(dict.fromkeys([*own.get(item, ()), *skills]))
    patterned = "distributions" in each.graded or any(word.startswith("p(") for word in each.parameters)
    for item, skills in own.items():
        first, source = earlier.setdefault(item, (skills, each.table.source))
        if set(first) != set(skills):
            raise InvalidError(
                f"{source} and {each.table.source} disagree about {item}, which needs {listing(first) or 'no skill'} "
                f"in one and {listing(skills) or 'no skill'} in the other. Give one of them, or make them agree."
            )
        if first is skills or patterned:  # The digits of patterns follow this table's order.
            items.by_id[item]["skills"] = skills
