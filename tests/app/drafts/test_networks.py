import pytest


def network(findings=2, **more):
    items = [{"id": f"f{number}", "links": {"flu": 0.5}} for number in range(findings)]
    return {"kind": "network", "title": "Colds", "conditions": [{"id": "flu"}, {"id": "cold"}], "items": items} | more


@pytest.fixture
def desk(desk_of):
    return desk_of(network(strategy={"target": "flu"}))


def test_conditions_and_findings_take_their_numbers(desk):
    desk.open("/conditions/edit").save(name="Sepsis", prior="0.01", cant_miss="0.005")
    desk.open("/findings/edit").save(name="Fever", cost="0", leak="0.02", synonyms="Pyrexia\r\nHot", implies="f0")
    assert desk.entry("conditions", "Sepsis") == {"id": "Sepsis", "name": "Sepsis", "prior": 0.01, "cant_miss": 0.005}
    finding = desk.entry("items", "Fever")
    assert (finding["cost"], finding["leak"], finding["synonyms"]) == (0, 0.02, ["Pyrexia", "Hot"])
    desk.open("/findings/edit", id="f0").save(id="ill")
    assert desk.entry("items", "Fever")["implies"] == ["ill"]
    desk.open("/findings/remove", id="ill").save()
    assert desk.entry("items", "Fever")["implies"] == []


def test_links_are_edited_from_either_end_without_clashing(desk):
    of_finding, of_condition = desk.open("/findings/links", id="f0"), desk.open("/conditions/links", id="flu")
    of_finding.save({"link:cold": "0.25"})
    assert of_condition.save({"link:f0": "", "link:f1": "0.75"}).status == 200
    assert [item["links"] for item in desk.document["items"]] == [{"cold": 0.25}, {"flu": 0.75}]
    assert of_finding.save({"link:flu": "0.9"}).status == 409


def test_renaming_and_removing_a_condition_carry_through(desk):
    desk.open("/conditions/edit", id="flu").save(id="influenza")
    assert (desk.document["strategy"]["target"], desk.entry("items", "f0")["links"]) == (
        "influenza",
        {"influenza": 0.5},
    )
    assert "no longer aim" in desk.open("/conditions/remove", id="influenza").save().text
    assert (desk.document["strategy"]["target"], desk.entry("items", "f0")["links"]) == (None, {})


def test_a_first_weight_in_an_exclusive_network_gives_the_others_one(desk_of):
    desk = desk_of(network(exclusive=True))
    desk.open("/conditions/edit", id="flu").save(prior="3")
    assert [condition["prior"] for condition in desk.document["conditions"]] == [3, 1]


def test_a_large_network_is_searched_and_paged(desk_of):
    document = network(18_000)
    document["items"][17_000]["synonyms"] = ["Runny nose"]
    desk = desk_of(document)
    assert "17,976 to 18,000 of 18,000" in desk.open("/findings", first=99_999).text
    form = desk.open("/conditions/links", id="cold", q="NOSE run")
    assert form.fields["row"] == ["f17000"]
    form.save({"link:f17000": "0.9"})
    assert desk.open("/conditions/links", id="cold").fields["link:f17000"] == ["0.9"]
