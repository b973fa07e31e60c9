"""Publishing a small Clotho on the loopback server: 7z archives, and captions to match."""

import csv
import io
import shutil

import py7zr

from aac_helpers import synthesised_scenes
from aac_helpers.corpora.folders import CLOTHO_SPLITS
from aac_helpers.events.loading import PUBLISHED
from tests.audio_files import write_audio

AWKWARD_NAMES = [" leading space.wav", "a, (b); #c&d+[e]@%!~.1.2.wav"]


def publish_clotho(publisher, folder):
    """Publish `folder`'s splits, each with its captions CSV cut down to the clips that are there.

    `folder` has Clotho's layout, as `synthesised_clotho` and `sample_clotho` make it.
    """
    publisher.publish(PUBLISHED["mn10"], b"weights" * 1000)
    for name in CLOTHO_SPLITS.values():
        table = folder / f"clotho_captions_{name}.csv"
        with table.open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        present = [row for row in rows if (folder / name / row[0]).exists()]
        publisher.publish(f"clotho/{table.name}", _csv([header, *present]))
        publisher.publish(f"clotho/clotho_audio_{name}.7z", packed({name: folder / name}))


def packed(members):
    """A 7z archive of {name in it: file or folder}, as bytes."""
    content = io.BytesIO()
    with py7zr.SevenZipFile(
        content, "w", filters=[{"id": py7zr.FILTER_LZMA2, "preset": 0}]
    ) as file:
        for name, path in members.items():
            file.writeall(path, name)
    return content.getvalue()


def synthesised_clotho(folder, clips=(3, 2, 2), seconds=None):
    """Lay out scenes as Clotho is: so many `clips` in each split, cut to `seconds` if given."""
    scenes = synthesised_scenes(train_scenes=clips[0])
    for (split, name), count in zip(CLOTHO_SPLITS.items(), clips, strict=True):
        (folder / name).mkdir(parents=True)
        names = [*AWKWARD_NAMES, *(f"scene {number}.wav" for number in range(count))][:count]
        rows = [["file_name", *(f"caption_{number}" for number in range(1, 6))]]
        for file_name, clip in zip(names, scenes.split(split), strict=False):
            write_audio(
                folder / name / file_name, clip.audio()[: seconds and int(seconds * 44_100)]
            )
            rows.append([file_name, *clip.captions])
        (folder / f"clotho_captions_{name}.csv").write_bytes(_csv(rows))
    return folder


def sample_clotho(folder, test_data, clips=(19, 5, 5)):
    """Deal the 29 real clips of `AAC_TEST_DATA`, with their real captions, to the three splits."""
    real = []
    for name in ("development", "validation"):
        table = test_data / f"mirror/clotho/clotho_captions_{name}.csv"
        with table.open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        paths = ((test_data / "clotho-sample" / name / row[0], row) for row in rows)
        real += [(path, row) for path, row in paths if path.exists()]
    for name, count in zip(CLOTHO_SPLITS.values(), clips, strict=True):
        dealt, real = dict(real[:count]), real[count:]
        (folder / name).mkdir(parents=True)
        for path in dealt:
            shutil.copyfile(path, folder / name / path.name)
        (folder / f"clotho_captions_{name}.csv").write_bytes(_csv([header, *dealt.values()]))
    return folder


def _csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()
