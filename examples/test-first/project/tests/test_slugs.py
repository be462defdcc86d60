from slugs import slug


def test_words_are_joined_by_hyphens():
    assert slug("Ten Quick Soups") == "ten-quick-soups"


def test_punctuation_is_dropped():
    assert slug("Bread, in 3 steps!") == "bread-in-3-steps"
