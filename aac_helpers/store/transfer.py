"""HTTP: downloading a file across cuts, rate limits and login pages, and trying a host."""

import random
import time
from collections.abc import Iterable
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import requests
import urllib3

from aac_helpers.progress import notify, progress_bar
from aac_helpers.store.cache import share
from aac_helpers.store.paths import size
from aac_helpers.store.writing import check_space

RETRIES = 2  # in a row that bring nothing new
PAUSE_SECONDS = 2.0
LONGEST_PAUSE_SECONDS = 120.0
PATIENCE_SECONDS = 900.0  # with a busy host, for one file
TIMEOUTS = (8.0, 30.0)  # seconds to connect, and then of silence
PROBE_TIMEOUTS = (4.0, 2.0)

_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)
_LOGIN = "as happens on Wi-Fi that wants a login: open a browser and sign in"
_refused_at: list[float] = []


class Trouble(NamedTuple):
    """What went wrong, as words to follow the host's name, and whether waiting may cure it."""

    text: str
    passing: bool = False


_NO_CONNECTION = Trouble("could not be connected to")
_SLOW = Trouble("is slow to reply", passing=True)


class _NotTheFileError(requests.RequestException):
    pass


def download(url: str, part: Path, title: str) -> str | None:
    """Complete `part`, which only ever grows. Return why that failed, or None."""
    host, failures, waited = urlsplit(url).hostname, 0, 0.0
    answered = False
    while True:
        before = size(part)
        try:
            _append_the_rest(url, part, title)
            return None
        except _ERRORS as error:
            cause = f"{host} {_trouble(error).text}"
            answer = getattr(error, "response", None)
            if answer is not None and _is_busy(answer):
                answered, asked = True, _seconds_asked(answer)
                if waited + asked > PATIENCE_SECONDS:
                    return f"{cause}, and the wait would be over {PATIENCE_SECONDS / 60:g} minutes"
                pause = _turn_in_the_queue(asked)
                waited += pause
                notify(f"{cause}. Waiting {pause:.0f} s, then going on with {title}.")
            else:
                grew = size(part) > before
                answered, failures = answered or grew, 0 if grew else failures + 1
                # The system has already tried again for the whole of a connection's timeout.
                no_network = isinstance(error, requests.ConnectTimeout) and not answered
                if failures > RETRIES or no_network:
                    return cause
                pause = PAUSE_SECONDS * failures
        time.sleep(pause)


def probe(urls: Iterable[str]) -> dict[str, Trouble]:
    """Ask each host for the headers of one of `urls`, for a few seconds. Return the troubles."""
    by_host = {urlsplit(url).netloc: url for url in urls}
    found: dict[str, Trouble | None] = dict.fromkeys(by_host, _NO_CONNECTION)

    def ask(host: str) -> None:
        hooks = {"response": lambda *_, **__: found.update({host: _SLOW})}  # at each redirect
        try:
            answer = _request("HEAD", by_host[host], {}, timeout=PROBE_TIMEOUTS, hooks=hooks)
            if answer.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
                _check(answer)
            found[host] = None
        except _ERRORS as error:
            found[host] = _trouble(error)

    # Daemon threads, because a name lookup on bad Wi-Fi ignores the request's timeout.
    threads = [Thread(target=ask, args=(host,), daemon=True) for host in by_host]
    deadline = time.monotonic() + sum(PROBE_TIMEOUTS)
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0.0, deadline - time.monotonic()))
    return {host: trouble for host, trouble in sorted(found.items()) if trouble}


def _request(method: str, url: str, headers: dict[str, str], **options: Any) -> requests.Response:
    ours = {
        "User-Agent": f"aac-helpers/{version('aac-helpers')} (a course on audio captioning)",
        "Accept-Encoding": "identity",  # in a compressed answer, offsets would not be the file's
    }
    return requests.request(method, url, headers=ours | headers, **options)


def _check(answer: requests.Response) -> None:
    answer.raise_for_status()
    if "html" in answer.headers.get("Content-Type", "").lower():  # no public file is a page
        raise _NotTheFileError


def _append_the_rest(url: str, part: Path, title: str) -> None:
    start = size(part)
    headers = {"Range": f"bytes={start}-"} if start else {}
    with _request("GET", url, headers, stream=True, timeout=TIMEOUTS) as answer:
        if start and answer.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # there is no more, and the checksum will judge what we have
        _check(answer)
        # A server that ignores Range starts again, and what we have is then passed over.
        place = start if answer.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        total = place + int(answer.headers.get("Content-Length", 0))
        check_space(part.parent, total - start, f"Downloading {title}")
        with (
            part.open("ab") as file,
            progress_bar(None, title, initial=place, total=total, unit="B", unit_scale=True) as bar,
        ):
            share(part)
            # Unlike `iter_content`, `read1` loses none of the bytes that came just before a cut.
            while chunk := answer.raw.read1(1 << 20, decode_content=True):
                if place == 0 and chunk.lstrip().startswith(b"<"):  # a page with no Content-Type
                    raise _NotTheFileError
                file.write(chunk[max(0, start - place) :])
                file.flush()
                place += len(chunk)
                bar.update(len(chunk))
    if place < start:
        raise _NotTheFileError


def _trouble(error: Exception) -> Trouble:
    match error:
        case requests.HTTPError(response=answer) if answer is not None:
            status = f"HTTP {answer.status_code}"
            if _is_busy(answer):
                return Trouble(f"is busy ({status})", passing=True)
            if answer.status_code == HTTPStatus.NETWORK_AUTHENTICATION_REQUIRED:
                return Trouble(f"answered {status}, {_LOGIN}")
            return Trouble(f"answered {status}")
        case _NotTheFileError() | requests.TooManyRedirects():
            return Trouble(f"sent a web page in place of the file, {_LOGIN}")
        case requests.exceptions.SSLError():
            return Trouble(f"could not prove who it is, {_LOGIN}")
        case requests.ReadTimeout() | urllib3.exceptions.ReadTimeoutError():
            return _SLOW
        case requests.ConnectionError():
            return _NO_CONNECTION
    return Trouble("broke off its reply")


def _is_busy(answer: requests.Response) -> bool:
    if answer.status_code == HTTPStatus.SERVICE_UNAVAILABLE:
        return "Retry-After" in answer.headers
    return answer.status_code == HTTPStatus.TOO_MANY_REQUESTS


def _seconds_asked(answer: requests.Response) -> float:
    try:
        return urllib3.Retry().get_retry_after(answer.raw) or 0.0
    except urllib3.exceptions.InvalidHeader:
        return 0.0


def _turn_in_the_queue(asked: float) -> float:
    """How long to wait after a refusal: never less than the host `asked` for.

    A class shares one address and is all told the same. So each waits a random while longer, and
    longer again for every recent refusal, of this file or another. `urllib3.Retry` does neither.
    """
    now = time.monotonic()
    recent = sum(now - then < PATIENCE_SECONDS for then in _refused_at)
    _refused_at.append(now)
    pause = max(asked, min(PAUSE_SECONDS * 4**recent, LONGEST_PAUSE_SECONDS))
    # The system's generator, since every student's notebook gives Python's the same seed.
    return pause + random.SystemRandom().uniform(0, min(pause, LONGEST_PAUSE_SECONDS))
