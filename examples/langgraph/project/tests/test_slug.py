from slug import slug


def test_words_are_joined_by_hyphens():
    assert slug("Let it stand") == "let-it-stand"


def test_accents_and_marks_are_dropped():
    assert slug("Déjà vu, again!") == "deja-vu-again"
