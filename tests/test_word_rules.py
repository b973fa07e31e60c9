import numpy as np
import pytest

from aac_helpers import Vocabulary
from aac_helpers.captioning.decoding.settings import Decoding
from aac_helpers.captioning.decoding.word_rules import WordRules

FAMILIES = [
    *("tap taps tapped tapping", "tape tapes taped taping", "car cars", "care cares"),
    *("scrap scrapping", "scrape scraping", "fill filled", "file filing", "bass", "base"),
    *("cry cries cried crying", "speed speeds speeding", "use uses used using", "rev revs revving"),
    *("rustle rustles rustling", "hiss hisses hissing", "ring rings ringing", "animal", "animated"),
]
VOCABULARY = Vocabulary.from_captions(FAMILIES)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_used_word_forbids_its_own_forms_and_no_others(family):
    rules = WordRules(VOCABULARY, Decoding(repeat_content=False))
    for word in family.split():
        next_word = np.zeros((1, len(VOCABULARY)), np.float32)
        rules.forbid(next_word, np.array([VOCABULARY.encode(word)[:-1]]))
        forbidden = {VOCABULARY.tokens[n] for n in np.flatnonzero(np.isinf(next_word[0]))}
        assert forbidden - {"<pad>", "<sos>", "<unk>"} == set(family.split())


@pytest.mark.parametrize(("caption", "allowed"), [("狗汪", True), ("dogs woof", False)])
def test_a_character_may_be_doubled_but_not_a_word(caption, allowed):
    vocabulary = Vocabulary.from_captions([caption])
    tokens = np.array([vocabulary.encode(caption)[:-1]])
    next_word = np.zeros((1, len(vocabulary)), np.float32)
    WordRules(vocabulary, Decoding(repeat_content=False)).forbid(next_word, tokens)
    assert np.isfinite(next_word[0, tokens[0, -1]]) == allowed
