"""Sentence vectors from S-BERT, computed in the worker process and cached on disk.

Reimers and Gurevych (2019), "Sentence-BERT: sentence embeddings using Siamese BERT-networks".
"""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.errors import AacError, check_texts
from aac_helpers.progress import progress_bar
from aac_helpers.store.cache import cache_copies, cache_folder, share
from aac_helpers.store.downloads import in_mirror, sources
from aac_helpers.worker import in_worker

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SIZE = 384
# All that loading needs, by path in the model's folder. The repository also has the weights in
# other formats, a pickle among them.
FILES = {
    name.removeprefix(f"{MODEL}/"): source
    for name, source in sources().items()
    if name.startswith(MODEL)
}

_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_SENTENCES_PER_CALL = 1024
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (sentence TEXT PRIMARY KEY, vector BLOB)"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def sentence_vectors(sentences: Iterable[str], *, remember: bool = True) -> Floats:
    """Return (sentences, 384) unit vectors, so that a dot product is a cosine similarity.

    The first call that needs the model downloads it (90 MB) and takes some seconds to load it.
    With `remember=False`, new sentences are not written to the cache.
    """
    sentences = check_texts(sentences)
    store = cache_folder("sbert") / "all-MiniLM-L6-v2.db"
    known: dict[str, bytes] = {}
    for copy in cache_copies(store):
        known |= _recall(copy, set(sentences) - known.keys())
    # Sentences of one length batch without padding.
    new = sorted(set(sentences) - known.keys(), key=lambda one: (len(one), one))
    for start in progress_bar(range(0, len(new), _SENTENCES_PER_CALL), "S-BERT"):
        chunk = new[start : start + _SENTENCES_PER_CALL]
        vectors = in_worker(_encode, in_mirror(MODEL), chunk)
        rows = list(zip(chunk, map(np.ndarray.tobytes, vectors), strict=True))
        known.update(rows)
        if remember:
            _remember(store, rows)
    joined = bytearray().join(known[one] for one in sentences)
    return np.frombuffer(joined, np.float32).reshape(-1, SIZE)


def token_vectors(sentence: str) -> tuple[list[str], Floats]:
    """BERT's word pieces for a sentence, and their vectors in context: (layers, pieces, 384).

    Layer 0 is the input, before any attention; S-BERT averages the last layer.
    """
    return in_worker(_hidden_states, in_mirror(MODEL), check_texts([sentence])[0])


def model_files(*, download: bool) -> dict[str, Path]:
    """Those of `FILES` that are whole in one folder: the mirror's, or Hugging Face's cache.

    With `download`, what is missing or damaged in that cache is downloaded.
    """
    return _model_files(in_mirror(MODEL), download)


def is_whole(folder: Path) -> bool:
    """Whether `folder` has every one of `FILES`, unchanged."""
    return all(source.matches(folder / name) for name, source in FILES.items())


def _model_files(mirrored: Path | None, download: bool) -> dict[str, Path]:
    if mirrored and is_whole(mirrored):
        return {name: mirrored / name for name in FILES}
    for revision in ("main", _REVISION):  # other programs, too, put the model in that cache
        found = {name: path for name in FILES if (path := _cached(name, revision))}
        if len(found) == len(FILES):
            return found
    if download:
        found |= {name: _download(name, mirrored) for name in FILES if name not in found}
    return found


def _cached(name: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(MODEL, name, revision=revision)
    return Path(found) if isinstance(found, str) and FILES[name].matches(Path(found)) else None


def _download(name: str, mirrored: Path | None) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        for forced in (False, True):  # the hub takes a damaged file in its cache for a whole one
            hf_hub_download(MODEL, name, revision=_REVISION, force_download=forced)
            if path := _cached(name, _REVISION):
                return path
        cause = f"the checksum of {name} is wrong"
    except Exception as error:  # the hub lets its HTTP library's own errors through
        first = error.__cause__ or error
        cause = " ".join(f"{type(first).__name__}: {first}".split())[:200]
    damaged = f"is damaged in {mirrored}, and " if mirrored else ""
    raise AacError(
        f"S-BERT {damaged}could not be downloaded from huggingface.co ({cause}). Check the "
        f"connection, and any Wi-Fi login, or put a whole copy in AAC_MIRROR/{MODEL}."
    )


def _recall(store: Path, sentences: set[str]) -> dict[str, bytes]:
    """The stored vectors of `sentences`, less any that are no longer unit vectors."""
    rows: dict[str, bytes] = {}
    query = "SELECT ?, vector FROM vectors WHERE sentence = ? AND typeof(vector) = 'blob'"
    _use(store, lambda db: rows.update(r for s in sentences for r in db.execute(query, (s, s))))
    rows = {sentence: vector for sentence, vector in rows.items() if len(vector) == 4 * SIZE}
    vectors = np.frombuffer(b"".join(rows.values()), np.float32).reshape(-1, SIZE)
    whole = abs(np.einsum("ij,ij->i", vectors, vectors) - 1) < 1e-4
    return dict(compress(rows.items(), whole))


def _remember(store: Path, rows: list[tuple[str, bytes]]) -> None:
    _use(store, lambda db: db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows))


def _use(store: Path, job: Callable[[sqlite3.Connection], object]) -> None:
    """Run `job` on the store, if it works. A damaged one is deleted, and so made again."""
    try:
        with closing(sqlite3.connect(store, timeout=60)) as db, db:
            share(store)
            db.execute(_TABLE)
            job(db)
    except (sqlite3.Error, UnicodeDecodeError) as error:  # the message may quote damaged bytes
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE:
            with suppress(OSError):
                store.unlink()


# The rest runs in the worker.


@cache
def _model(mirrored: Path | None) -> Any:
    from sentence_transformers import SentenceTransformer

    folder = _model_files(mirrored, download=True)["config.json"].parent
    return SentenceTransformer(str(folder), local_files_only=True)


def _encode(mirrored: Path | None, sentences: list[str]) -> Floats:
    vectors = _model(mirrored).encode(sentences, batch_size=128, normalize_embeddings=True)
    return np.asarray(vectors, np.float32)


def _hidden_states(mirrored: Path | None, sentence: str) -> tuple[list[str], Floats]:
    model = _model(mirrored)
    pieces = model.tokenizer(sentence, return_tensors="pt", truncation=True).to(model.device)
    layers = model[0].auto_model(**pieces, output_hidden_states=True).hidden_states
    vectors = np.stack([layer[0].detach().cpu().numpy() for layer in layers])
    return model.tokenizer.convert_ids_to_tokens(pieces["input_ids"][0]), vectors
