"""Unpacking an archive that holds one folder."""

import shutil
import zipfile
import zlib
from collections.abc import Sequence
from lzma import LZMAError
from pathlib import Path, PureWindowsPath

from aac_helpers.errors import AacError, list_some
from aac_helpers.store.writing import atomic, check_space


class BadArchiveError(AacError):
    """The archive is at fault, and not the disk."""


def unpack(archive: Path, folder: Path, names: Sequence[str] = ()) -> None:
    """Unpack the archive's one folder as `folder`, which appears only when whole.

    With `names`, it is a zip archive, and only those files are taken. With none, it is a 7z
    archive of plain files, in a folder that is named as `folder` is.
    """
    with atomic(folder) as draft:
        if names:
            _from_zip(archive, draft, names)
        else:
            _from_7z(archive, draft)


def _from_zip(archive: Path, draft: Path, names: Sequence[str]) -> None:
    try:
        with zipfile.ZipFile(archive) as packed:
            # GitHub names the folder after the repository, which can be renamed.
            inside = {one.filename.partition("/")[2]: one for one in packed.infolist()}
            _check_room(archive, draft, sum(inside[name].file_size for name in names))
            for name in names:
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                with packed.open(inside[name]) as member, (draft / name).open("wb") as file:
                    shutil.copyfileobj(member, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise _not_whole(archive, "zip", error) from error


def _from_7z(archive: Path, draft: Path) -> None:
    import py7zr

    try:
        # Given a name and not a file, py7zr works in threads that carry on after Ctrl-C.
        with archive.open("rb") as file, py7zr.SevenZipFile(file) as packed:
            members = list(packed.files)
            refused = [
                one.filename
                for one in members
                if one.is_symlink or one.is_junction or not _is_inside(one.filename, draft.name)
            ]
            if refused or not members:
                raise BadArchiveError(
                    f"{archive}: should hold only plain files in {draft.name}/, but has "
                    f"{list_some(refused) or 'nothing'}. Get the publisher's archive."
                )
            _check_room(archive, draft, sum(one.uncompressed for one in members))
            packed.extractall(draft.parent)
    except (py7zr.exceptions.ArchiveError, LZMAError, EOFError) as error:
        raise _not_whole(archive, "7z", error) from error


def _check_room(archive: Path, draft: Path, needed: int) -> None:
    check_space(draft.parents[1], needed, f"Unpacking {archive.name}")


def _not_whole(archive: Path, kind: str, error: Exception) -> BadArchiveError:
    return BadArchiveError(
        f"{archive}: not a whole {kind} archive ({type(error).__name__}). Delete it and try again."
    )


def _is_inside(member: str, folder: str) -> bool:
    parts = PureWindowsPath(member).parts  # the stricter reading: both slashes, and drives
    return parts[:1] == (folder,) and ".." not in parts and ":" not in member
