import pytest

from app.errors import InvalidError
from app.files.hpo import read_hpo

OBO = r"""format-version: 1.2
data-version: hp/releases/2030-01-02

[Term]
id: HP:1
name: All

[Term]
id: HP:0000118
name: Phenotypic abnormality
is_a: HP:1 ! All

[Term]
id: HP:2
name: Odd tail
is_a: HP:0000118 {source="a book"} ! Phenotypic abnormality

[Term]
id: HP:3
name: Curly tail
alt_id: HP:30
synonym: "Curly tail" EXACT []
synonym: "A \"pig\" tail! Really" EXACT layperson [a:b]
is_a: HP:2
is_a: HP:4

[Term]
id: HP:4
name: Mode of inheritance
is_a: HP:1

[Term]
id: HP:5
name: obsolete Twisted tail
is_obsolete: true
replaced_by: HP:3

[Typedef]
id: part_of
is_a: HP:2
"""
HEADER = "#version: 2030-01-02\ndatabase_id\tdisease_name\tqualifier\thpo_id\tfrequency\taspect\n"


def line(term="HP:3", frequency="", disease="OMIM:1", qualifier="", aspect="P"):
    return f"{disease}\tDisease {disease[-1]}\t{qualifier}\t{term}\t{frequency}\t{aspect}\n"


def read(*lines, obo=OBO, header=HEADER):
    return read_hpo(("hp.obo", obo.encode()), ("phenotype.hpoa", (header + "".join(lines)).encode()))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_document(newline):
    document = read(
        line("HP:3"),
        line("HP:2"),
        line("HP:2", disease="OMIM:2"),
        line("HP:3", disease="OMIM:2", qualifier="NOT"),
        line("HP:4", disease="OMIM:2"),
        line(disease="OMIM:3", aspect="C"),
        line(disease="ORPHA:4"),
        obo=OBO.replace("\n", newline),
    )
    assert document["exclusive"]
    assert "Human Phenotype Ontology, release 2030-01-02" in document["title"]
    assert "Not for patient care" in document["description"]
    assert document["conditions"] == [{"id": "OMIM:1", "name": "Disease 1"}, {"id": "OMIM:2", "name": "Disease 2"}]
    root, odd, curly = document["items"]
    assert (root["id"], root["implies"], root["links"]) == ("HP:0000118", [], {})
    assert odd["links"] == {"OMIM:1": 0.2273, "OMIM:2": 0.2381}  # 0.25 / 1.1 and 0.25 / 1.05
    assert root["leak"] == odd["leak"] == pytest.approx((1 - 0.7727**2 + 0.2381 + 0.1) / 2, abs=1e-4)
    assert curly == {
        "id": "HP:3",
        "name": "Curly tail",
        "leak": pytest.approx((0.2273 + 0.1) / 2, abs=1e-4),
        "links": {"OMIM:1": 0.2273},
        "implies": ["HP:2"],
        "synonyms": ['A "pig" tail! Really', "HP:30", "HP:5"],
    }


@pytest.mark.parametrize(
    ("reports", "frequency"),
    [
        ([""], 0.5),
        (["1/2", "1/2", "0/4", "90%", ""], 0.3),
        (["25%", "HP:0040282", ""], 0.4),
        (["HP:0040280"], 0.99),
        (["HP:0040285"], 0.0001),
    ],
)
def test_frequencies_are_pooled(reports, frequency):
    links = read(*(line(frequency=report) for report in reports))["items"][2]["links"]
    assert links == {"OMIM:1": pytest.approx(frequency * 0.5 / (1 + frequency / 10), rel=5e-4)}


def test_former_ids_count_for_the_current_term():
    assert read(line("HP:30", "1/2"), line("HP:5", "3/4")) == read(line("HP:3", "4/6"))


def test_long_names_are_cut():
    curly = read(line(), obo=OBO.replace("Curly", "x" * 300).replace("Really", "y" * 300))["items"][2]
    assert len(curly["name"]) == len(curly["synonyms"][0]) == 200


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("id: HP:0000118", "id: GO:1", "hp.obo: there is no term HP:0000118"),
        ("id: HP:2\n", "", "hp.obo, line 13: the term should have exactly one id"),
        ("id: HP:4", "id: HP:2", 'hp.obo, line 27: the term "HP:2" is defined a second time'),
        ('"Curly tail"', "Curly tail", "hp.obo, line 22: the synonym"),
        ("name: Odd tail", "is_a: HP:3", "hp.obo: .* cycle"),
    ],
)
def test_faults_of_the_ontology(old, new, message):
    with pytest.raises(InvalidError, match=message):
        read(line(), obo=OBO.replace(old, new))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + line(frequency="9/7"), 'phenotype.hpoa, line 3, column frequency: "9/7"'),
        (HEADER + line("HP:9"), 'line 3: the ontology has no term "HP:9"'),
        (HEADER + line() + "OMIM:1\tDis", "line 4: the line has 2 cells"),
        (HEADER + line(disease="ORPHA:1"), "no line gives"),
        (line(), "line 1: the header has no column for database_id"),
        ("", "phenotype.hpoa: the file is empty"),
    ],
)
def test_faults_of_the_annotations(text, message):
    with pytest.raises(InvalidError, match=message):
        read(text, header="")
