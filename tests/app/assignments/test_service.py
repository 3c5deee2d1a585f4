def test_a_class_takes_its_test(class_of):
    given = class_of(3)
    assert given.take(0).view.decision.holds == ["a", "b"]
    assert given.take(1, {"a"}).view.decision.holds == ["a"]
    assert given.take(2, [1]).status != "closed"
    assert class_of(1, "fractions").take(0).view.decision.conclusive
