from unique import unique


def test_repeats_are_dropped():
    assert unique(["a", "a", "a"]) == ["a"]


def test_the_first_appearance_sets_the_order():
    words = "the quick brown fox jumps over the lazy brown dog".split()
    assert unique(words) == "the quick brown fox jumps over lazy dog".split()


def test_the_input_is_left_alone():
    words = ["b", "a", "b"]
    unique(words)
    assert words == ["b", "a", "b"]
