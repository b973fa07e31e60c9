"""The text of a table, or a refusal where its letters would be a guess."""

import re
from pathlib import Path

import charset_normalizer

from aac_helpers.errors import AacError

SAVE_AS_UTF8 = 'Save it from your spreadsheet as "CSV UTF-8".'

# Left to choose among all code pages, the detector reads one "é" as Baltic or Cyrillic.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_PUNCTUATION = set("‘’“”„«»–—…•€°©®×\xa0\xad")  # noqa: RUF001
# The letters beyond ASCII of each language that is saved in a Windows code page for Latin letters.
_WESTERN = [
    *("àâçéèêëîïôùûüœ", "áéíñóúü¿¡ºª", "àáâãçéêíóôõúºª", "àèéìòù", "åæøé", "åäöé"),
    "äçèéëïñóöü£",  # Dutch, and English with its borrowed words
    "áâäçéëíîóôöúüß",  # German, and names: Central European and Turkish pages have these too
]
_OTHERS = {
    "cp1250": ["ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž"],
    "cp1254": ["âçğıîöşûü"],
    "cp1257": ["ąčęėįšųūž", "āčēģīķļņšūž"],
}
# Spellings that are common in the West, and that those code pages would turn into nonsense.
_WESTERN_SPELLING = re.compile(
    r"ñ[aeiou]|ão|õe|aï[fv]|[ao]ë|è[cglmrv]e|ès\b|\b[àè]\b|å|\bde á|\bestá|£\d"
)


def read_text(path: Path) -> str:
    """Decode UTF-8, UTF-16, or Windows-1252 that cannot be taken for another code page."""
    data = path.read_bytes()
    found = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if found is not None and (found.encoding != "cp1252" or _is_western(data)):
        return str(found).replace("\ufeff", "")  # files joined end to end have a mark each
    lines = enumerate(data.splitlines(), start=1)
    line = next((n for n, one in lines if one.decode(errors="ignore").encode() != one), 1)
    raise AacError(
        f"{path}, line {line}: the text is not UTF-8, so its letters would be a guess. "
        + SAVE_AS_UTF8
    )


def _is_western(data: bytes) -> bool:
    """Whether the letters are those of one Western language, and of no other in its code page."""
    text = data.decode("cp1252").lower()
    # Part of it is UTF-8, or whole words are beyond ASCII, as in Greek, Russian or Chinese.
    if not data.decode(errors="ignore").isascii() or re.search("[à-ÿ]{3}", text):
        return False
    beyond_ascii = data.translate(None, delete=bytes(range(128)))
    ours = _letters(beyond_ascii, "cp1252")
    if not any(ours <= set(alphabet) for alphabet in _WESTERN):
        return False
    rivals = ((_letters(beyond_ascii, page), one) for page in _OTHERS for one in _OTHERS[page])
    ambiguous = any(theirs != ours and theirs <= set(alphabet) for theirs, alphabet in rivals)
    return not ambiguous or bool(_WESTERN_SPELLING.search(text))


def _letters(data: bytes, code_page: str) -> set[str]:
    return set(data.decode(code_page, "replace").lower()) - _PUNCTUATION
