"""Stems, lemmas and stop words, from libraries that download nothing."""

from functools import lru_cache

import simplemma
from gensim.parsing.porter import PorterStemmer
from gensim.parsing.preprocessing import STOPWORDS

#: gensim's general-purpose list. Like most, it holds words that matter in a caption ("fire").
STOP_WORDS: frozenset[str] = STOPWORDS


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Chop a word's ending by Porter's rules. The result need not be a word.

    >>> stem("crackling"), stem("flies")
    ('crackl', 'fli')
    """
    return str(PorterStemmer().stem(word))


def lemma(word: str) -> str:
    """Look up a word's dictionary form, without regard to its sentence.

    >>> lemma("flies"), lemma("geese")
    ('fly', 'goose')
    """
    return simplemma.lemmatize(word, lang="en").lower() if word else word
