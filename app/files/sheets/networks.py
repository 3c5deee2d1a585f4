"""A network from its tables: links in long form or as a matrix, and optionally conditions, findings and factors."""

import re
from typing import Any

from app.files import cells, literals
from app.files.sheets.headings import Columns
from app.files.sheets.items import give_questions, read_images
from app.files.sheets.parameters import fill_parameters, take_parameters
from app.files.sheets.parts import Parts, refuse_totals
from app.files.sheets.questions import read_questions
from app.files.sheets.recognition import Role
from app.files.sheets.report import Report
from app.files.sheets.skills import Tables
from app.files.tables import Column, Table

CANT_MISS = 0.01
LEAST_ODDS = 0.01
OTHERS = "*"
"""In place of a condition: all those with no distribution of their own."""


def read_network(tables: Tables, report: Report, *, exclusive: bool) -> dict[str, Any]:
    """The fields `conditions`, `items` and `factors`."""
    network = _Network(report, exclusive)
    readers = {
        Role.CONDITIONS: network.read_conditions,
        Role.FINDINGS: network.read_findings,
        Role.FACTORS: network.read_factors,
        Role.LINKS: network.read_links,
        Role.MATRIX: network.read_matrix,
        Role.RISKS: network.read_risks,
    }
    for role, read in readers.items():
        for columns in map(Columns, tables[role]):
            read(columns)
            report.leave_rest(columns)
    findings = network.findings
    for table in tables[Role.FINDINGS]:  # Last, as a broader finding may be named only by its links.
        columns = Columns(table)
        if column := columns.take("implies"):
            broader = table.read(column, lambda text: findings.several(text, findings.find))
            findings.extend("implies", table.read(columns.need("finding", "id"), findings.find), broader)
    for table in tables[Role.IMAGES]:
        read_images(table, findings, report)
    linked = {
        condition
        for finding in findings.listed
        for field in ("links", "distributions")
        for condition in finding.get(field, ())
    }
    report.note_about("Conditions with no link", [name for name in network.conditions.by_id if name not in linked])
    return {"conditions": network.conditions.listed, "items": findings.listed, "factors": network.factors.listed}


class _Network:
    def __init__(self, report: Report, exclusive: bool) -> None:
        self.conditions, self.findings, self.factors = Parts("condition"), Parts("finding"), Parts("factor")
        self._report = report
        self._exclusive = exclusive
        self._listed: dict[str, bool] = {}

    def read_conditions(self, columns: Columns) -> list[str]:
        table, names = columns.table, columns.need("condition", "id")
        refuse_totals(table, names, "a condition")
        ids = table.read(names, self.conditions.add)
        self.conditions.describe(columns, ids)
        if column := columns.take("prior"):
            priors = self._report.weights(table, column) if self._exclusive else self._report.chances(table, column)
            self.conditions.fill("prior", table, column, ids, priors)
        if column := columns.take("cant_miss"):
            self.conditions.fill("cant_miss", table, column, ids, table.read(column, _threshold))
        return ids

    def read_findings(self, columns: Columns) -> list[str]:
        table, findings = columns.table, self.findings
        ids = table.read(columns.need("finding", "id"), findings.add)
        findings.describe(columns, ids)
        fill_parameters(findings, table, take_parameters(columns, "leak", "cost", "repeatable"), ids, self._report)
        for column in filter(None, map(columns.take, ("synonyms", "code"))):
            findings.extend("synonyms", ids, table.read(column, _synonyms))
        if listed := columns.take("values"):
            findings.fill(
                "values", table, listed, ids, [values or None for values in table.read(listed, literals.names)]
            )
        if questions := read_questions(columns, self._report):
            give_questions(table, questions, ids, findings, self._report)
        columns.take("implies")
        return ids

    def read_factors(self, columns: Columns) -> None:
        ids = columns.table.read(columns.need("factor"), self.factors.add)
        for field in ("name", "group"):
            if column := columns.take(field):
                self.factors.fill(field, columns.table, column, ids, columns.table.read(column, literals.optional_line))

    def read_links(self, columns: Columns) -> None:
        table = columns.table
        conditions, findings, chances = map(columns.need, ("condition", "finding", "probability"))
        ids, numbers = table.read(findings, self.findings.add), self._report.chances(table, chances, required=True)
        if values := columns.take("value"):
            self._read_distributions(table, ids, conditions, values, chances, numbers)
            numbers = [None if text else number for text, number in zip(values.cells, numbers, strict=True)]
        causes = table.read(conditions, self._cause if values else self.conditions.add)
        pairs = [(finding, cause or "") for finding, cause in zip(ids, causes, strict=True)]
        self.findings.nest("links", table, chances, pairs, numbers)

    def _cause(self, text: str) -> str | None:
        return None if text == OTHERS else self.conditions.add(text)

    def _read_distributions(
        self,
        table: Table,
        ids: list[str],
        conditions: Column,
        values: Column,
        chances: Column,
        numbers: list[float | None],
    ) -> None:
        """The rows that have a value. Values keep the order of the table of findings, or else that of these rows."""
        rows = zip(ids, table.read(conditions, self._cause), table.read(values, literals.line), numbers, strict=True)
        for index, (name, cause, text, number) in enumerate(rows):
            if not text:
                if cause is None:
                    raise table.fault(values, index, f"the value is missing. A row for {OTHERS} needs one.")
                continue
            finding = self.findings.by_id[name]
            value = self._value(finding, table, values, index)
            own = (
                finding.setdefault("distributions", {}).setdefault(cause, {})
                if cause
                else finding.setdefault("default", {})
            )
            if own.setdefault(value, number) != number:
                cause = "an earlier row has the same condition, finding and value. Keep one of them."
                raise table.fault(chances, index, cause)

    def _value(self, finding: dict[str, Any], table: Table, column: Column, index: int) -> str:
        if finding["id"] not in self._listed:
            self._listed[finding["id"]] = "values" in finding
        text, known = literals.line(column.cells[index]), finding.setdefault("values", [])
        if same := [value for value in known if str(value).casefold() == text.casefold()]:
            return str(same[0])
        if self._listed[finding["id"]]:
            raise table.fault(column, index, f"{cells.quoted(text)} is not among the values listed for this finding.")
        known.append(text)
        return text

    def read_matrix(self, columns: Columns) -> None:
        """A row for each condition and a column for each finding, or the other way round."""
        table, by_condition = columns.table, columns.find("condition") is not None
        ids = self.read_conditions(columns) if by_condition else self.read_findings(columns)
        as_they_stand = Report(as_written=True)
        for column in list(columns.rest):
            if not column.heading or not any(re.search(r"^[\d.,]", text) or not text for text in column.cells):
                continue
            chances = as_they_stand.chances(table, columns.use(column))
            if not self._report.as_written:
                if 0 in chances:
                    self._report.note(f"{table.source}: a probability of 0 was taken as no link.")
                chances = self._report.chances(table, column.without([chance == 0 for chance in chances]))
            other = (self.findings if by_condition else self.conditions).add(column.heading)
            pairs = [(other, own) if by_condition else (own, other) for own in ids]
            self.findings.nest("links", table, column, pairs, chances)

    def read_risks(self, columns: Columns) -> None:
        table, described = columns.table, set(self.factors.by_id)
        conditions, factors, column = map(columns.need, ("condition", "factor", "relative_odds"))
        ids = table.read(factors, self.factors.add)
        odds = self._report.weights(table, column, LEAST_ODDS, counts=False)
        if None in odds:
            cause = "the relative odds are missing. Write 1 if the factor makes no difference."
            raise table.fault(column, odds.index(None), cause)
        pairs = zip(table.read(conditions, self.conditions.find), ids, strict=True)
        self.conditions.nest("factors", table, column, pairs, odds)
        if groups := columns.take("group"):
            self.factors.fill("group", table, groups, ids, table.read(groups, literals.optional_line))
        _name_factors([factor for factor in self.factors.listed if factor["id"] not in described])


def _name_factors(factors: list[dict[str, Any]]) -> None:
    """`age-1-4-years` is "1-4 years" in the group "age". Groups, too, keep their first spelling."""
    groups: dict[str, str] = {}
    for factor in factors:
        prefix, _, rest = factor["id"].partition("-")
        group = factor.get("group", prefix.strip() if rest else "")
        words = rest if rest and cells.key(prefix) == cells.key(group) else factor["id"]
        factor["name"] = cells.label(re.sub(r"_|(?<!\d)-|-(?!\d)", " ", words))
        factor["group"] = groups.setdefault(cells.key(group), group)


def _synonyms(text: str) -> list[str]:
    """Only those spelled exactly may repeat."""
    entries = literals.entries(text)
    once = [entry for at, entry in enumerate(entries) if literals.is_exact(entry) or entry not in entries[:at]]
    return [name for name in map(literals.optional_line, once) if name is not None]


def _threshold(text: str) -> float | None:
    if cells.is_flag(text):
        return CANT_MISS if cells.flag(text) else None
    try:
        return cells.probability(text, as_written=True) or None
    except cells.CellError as error:
        raise cells.CellError(f"{error} Write a threshold, yes or no.") from error
