import io

import pytest
import xlsxwriter

from app.errors import InvalidError
from app.files.sheets.reading import read_tables

HEADER = "condition,finding,probability\n"
LINKS = HEADER + "flu,fever,0.8\ncold,fever,0.1\ncold,runny nose,0.9"
ITEMS = [{"id": "fever", "links": {"flu": 0.8, "cold": 0.1}}, {"id": "runny nose", "links": {"cold": 0.9}}]
RISKS = "condition,factor,relative_odds\n"


def read_network(files, title, **options):
    return read_tables(files, title, **options).document


def read(links=LINKS, *, exclusive=False, as_written=False, **others):
    files = {f"fever/{role}.csv": text.encode() for role, text in {"links": links, **others}.items()}
    return read_network(files, "Fever", exclusive=exclusive, as_written=as_written)


def priors(document):
    return [condition.get("prior") for condition in document["conditions"]]


@pytest.mark.parametrize(
    "text",
    [
        LINKS,
        LINKS + "\nFLU,Fever,80%",
        "Links\n\nFinding;CONDITION;Probability;source\nfever;flu;0,8;a book\nFever ;cold;10%\n\nrunny  nose;Cold;9/10",
    ],
)
def test_a_lone_file_of_any_name_holds_the_links(text):
    assert read_network({"mine.dat": text.encode()}, "Fever", exclusive=True) == {
        "format": 1,
        "kind": "network",
        "title": "Fever",
        "exclusive": True,
        "conditions": [{"id": "flu"}, {"id": "cold"}],
        "items": ITEMS,
        "factors": [],
    }


def test_conditions_and_findings_are_described_and_kept_without_links():
    document = read(
        conditions="condition,Priors,Can’t miss,name,icd\nFlu,5%,no,Influenza,J11\nsepsis,NA,x\ncold,,0.001",
        findings="finding,leak,cost,description,synonyms,code\nrash,,2,Spots\nRunny_Nose,0.02,,,drip; coryza|drip,R1",
        notes="not a table",
    )
    assert document["conditions"] == [
        {"id": "Flu", "prior": 0.05, "name": "Influenza"},
        {"id": "sepsis", "cant_miss": 0.01},
        {"id": "cold", "cant_miss": 0.001},
    ]
    assert document["items"] == [
        {"id": "rash", "cost": 2, "description": "Spots"},
        {"id": "Runny_Nose", "leak": 0.02, "synonyms": ["drip", "coryza", "R1"], "links": {"cold": 0.9}},
        {"id": "fever", "links": {"Flu": 0.8, "cold": 0.1}},
    ]


@pytest.mark.parametrize(("as_written", "never", "always", "odds"), [(False, 0.0001, 0.9999, 0.01), (True, 0, 1, 0)])
def test_nothing_is_ruled_out_unless_asked(as_written, never, always, odds):
    document = read(
        HEADER + "flu,fever,1.0\ncold,fever,0/30",
        conditions="condition,prior\nflu,0\ncold,1",
        findings="finding,leak\nfever,0",
        risk_factors=RISKS + "flu,young,0.0",
        as_written=as_written,
    )
    assert document["items"] == [{"id": "fever", "leak": never, "links": {"flu": always, "cold": never}}]
    assert priors(document) == [never, always]
    assert document["conditions"][0]["factors"] == {"young": odds}


@pytest.mark.parametrize(
    ("flu", "cold", "weights"), [("120", "1", [120, 1]), ("25%", "3/4", [0.25, 0.75]), ("0", "7", [0.0001, 7])]
)
def test_exclusive_priors_are_weights(flu, cold, weights):
    assert priors(read(conditions=f"condition,prior\nflu,{flu}\ncold,{cold}", exclusive=True)) == weights


def test_risk_factors_get_groups_and_names():
    document = read(
        risk_factors="condition,factor,Relative odds,group\nFLU,age-1-4-years,2\nflu,Age-over-75,3\n"
        "cold,ex-smoker,1.5,Smoking\ncold,pregnant,1.2\ncold,AGE-1-4-years,4"
    )
    assert document["factors"] == [
        {"id": "age-1-4-years", "name": "1-4 years", "group": "age"},
        {"id": "Age-over-75", "name": "over 75", "group": "age"},
        {"id": "ex-smoker", "name": "ex smoker", "group": "Smoking"},
        {"id": "pregnant", "name": "pregnant", "group": ""},
    ]
    assert document["conditions"][1]["factors"] == {"ex-smoker": 1.5, "pregnant": 1.2, "age-1-4-years": 4}


def test_the_sheets_of_one_workbook_take_the_roles():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for title, text in {"Conditions": "condition,prior\nflu,0.1", "Links": LINKS}.items():
            sheet = book.add_worksheet(title)
            for number, line in enumerate(text.splitlines()):
                sheet.write_row(number, 0, line.split(","))
    document = read_network({"fever.xlsx": file.getvalue()}, "Fever", exclusive=False)
    assert (document["items"], priors(document)) == (ITEMS, [0.1, None])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"links": HEADER + "flu,fever,9/7"}, r'links.csv, row 2, column C \(probability\): "9/7" is not a prob'),
        ({"links": HEADER + "flu,fever,"}, "row 2, column C .* missing"),
        ({"links": HEADER + "flu,,0.1"}, "row 2, column B .* the finding has no name"),
        ({"links": LINKS + "\nFlu,FEVER,0.7"}, 'row 5, column C .* "0.7" contradicts "0.8" in row 2'),
        ({"links": "condition,finding,p\nflu,fever,0.1"}, "no column for probability"),
        ({"conditions": "condition,prior\nflu,120"}, 'conditions.csv, row 2, .* "120" is not a probability'),
        ({"conditions": "condition,prior\nflu,9/7", "exclusive": True}, '"9/7" is not a probability'),
        ({"conditions": "condition,prior\nflu,-3", "exclusive": True}, '"-3" is negative'),
        ({"conditions": 'condition,prior\nflu,"1,200"', "exclusive": True}, "could mean two numbers"),
        ({"conditions": "condition,prior\nflu,0.1\nFlu,0.2"}, "row 3, .* same condition"),
        ({"conditions": "condition;prior\nflu;7\ncold;1.200", "exclusive": True}, "row 3, .* Write 1200 or 1.2000"),
        ({"conditions": "condition,prior\nflu,7\nTotal,7", "exclusive": True}, 'row 3, .* "Total" is not a condition'),
        ({"conditions": "condition,cant_miss\nflu,maybe"}, "threshold, yes or no"),
        ({"risk_factors": RISKS + "flue,old,2"}, 'risk_factors.csv, row 2, .* the condition "flue"'),
        ({"risk_factors": RISKS + "flu,old,"}, "relative odds are missing"),
        ({"more": HEADER + "flu,fever,0.7"}, "more.csv, row 2, .* contradicts .* of fever/links.csv"),
    ],
)
def test_faults_are_placed(given, message):
    with pytest.raises(InvalidError, match=message):
        read(**given)


def test_links_are_required():
    with pytest.raises(InvalidError, match="Fever: there is no table of links"):
        read_network({"conditions.csv": b"condition,prior\nflu,0.1"}, "Fever")


@pytest.mark.parametrize(
    "text",
    [
        "condition,fever,runny nose\nflu,0.8,\ncold,10%,0.9",
        "Disease;fever;runny nose;source\nflu;0,8;0;a book\ncold;0,1;0,9;a book",
        "finding,flu,cold\nfever,0.8,0.1\nrunny nose,NA,0.9",
    ],
)
def test_a_matrix_gives_the_links_of_the_long_form(text):
    assert read(text)["items"] == ITEMS


def test_a_matrix_may_hold_the_priors():
    assert priors(read("condition,prior,fever\nflu,0.1,0.8\ncold,0.3,0.1")) == [0.1, 0.3]
