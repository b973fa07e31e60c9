import json
from dataclasses import replace

import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers import AacError, load_captioner, save_captioner
from aac_helpers.corpora.corpus import Corpus
from tests.audio_files import write_audio


@pytest.fixture(scope="module")
def saved(trained, tmp_path_factory):
    return save_captioner(trained, tmp_path_factory.mktemp("models") / "attention")


def assert_scores_come_from_the_audio(captioner, corpus, least_f1):
    clips = corpus.validation
    order = np.random.default_rng(0).permutation(len(clips))
    shuffled = [replace(clip, source=clips[n].source) for clip, n in zip(clips, order, strict=True)]
    cider = aac.CiderD([clip.captions for clip in clips])
    constant = aac.best_constant_caption([clip.captions for clip in corpus.train])
    floor = cider.score([constant] * len(clips)).mean()

    heard, misheard = captioner.caption_clips(clips), captioner.caption_clips(shuffled)
    assert aac.event_f1(heard, clips, corpus.classes) > least_f1
    assert cider.score(heard).mean() > 3 * floor
    assert aac.event_f1(misheard, clips, corpus.classes) < 0.3
    assert cider.score(misheard).mean() < 1.2 * floor


def test_scores_collapse_when_audio_is_shuffled_between_clips(trained, scenes):
    assert_scores_come_from_the_audio(trained, scenes, least_f1=0.7)


@pytest.mark.real_data
def test_scores_collapse_when_real_audio_is_shuffled_between_clips():
    corpus = aac.esc10_scenes(train_scenes=3000)
    model = aac.train(corpus, recipe=aac.Recipe(epochs=4))
    assert_scores_come_from_the_audio(model, corpus, least_f1=0.7)


def test_a_file_and_an_array_at_another_rate_get_the_same_caption(trained, scenes, tmp_path):
    clip = scenes.validation[0]
    from_file = trained.caption(write_audio(tmp_path / "a.flac", clip.audio()))
    assert from_file == trained.caption(clip.audio(sample_rate=48_000), sample_rate=48_000)


def test_attention_has_a_row_for_each_word(trained, scenes):
    features = aac.log_mels(scenes.validation[:1])[0]
    attention = trained.attention(features, "a bell chimes")
    assert attention.shape == (3, -(-len(features) // 32))
    np.testing.assert_allclose(attention.sum(axis=1), 1, atol=1e-5)


def test_clips_of_any_length_and_caption_count_train_the_same_each_time(cache, tmp_path):
    clips = [
        aac.Clip(
            kind,
            (f"a {kind}", "a sound")[: 1 + number % 2],
            write_audio(tmp_path / f"{kind}.wav", aac.synthesise(kind, 0.5 + number)),
        )
        for number, kind in enumerate(["bell", "rain", "siren"])
    ]
    held_out = [replace(clips[0], captions=("unseen words",))]
    corpus = Corpus("few", lambda split: clips if split == "train" else held_out)
    recipe = aac.Recipe(epochs=6, batch_size=2)
    first, second = aac.train(corpus, recipe=recipe), aac.train(corpus, recipe=recipe)
    assert first.history["loss"] == pytest.approx(second.history["loss"], rel=1e-3)
    assert first.history["loss"][-1] < first.history["loss"][0]
    assert "unseen" not in first.vocabulary.ids


def test_a_saved_model_gives_the_same_captions_and_holds_no_pickle(trained, scenes, saved):
    loaded = load_captioner(saved)
    for decoding in (aac.Decoding(), aac.Decoding(candidates=8, consensus=True)):
        clips = scenes.validation[:20]
        assert loaded.caption_clips(clips, decoding) == trained.caption_clips(clips, decoding)
    assert (loaded.features, loaded.history) == (trained.features, trained.history)
    assert {path.suffix for path in saved.iterdir()} == {".json", ".txt", ".h5", ".npz"}
    assert json.loads((saved / "model.json").read_text())["format_version"] == 3


def test_saving_never_overwrites_or_leaves_half_a_model(trained, saved, tmp_path, monkeypatch):
    with pytest.raises(AacError, match="already exists"):
        save_captioner(trained, saved)

    def disk_full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez_compressed", disk_full)
    with pytest.raises(AacError, match="No space left"):
        save_captioner(trained, tmp_path / "new")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("model.json", lambda old: old.replace(b'version": 3', b'version": 9'), "version 9"),
        ("model.json", lambda old: old[:50], "cannot be opened"),
        ("model.weights.h5", lambda old: old[:5000], "cannot be opened"),
        ("ngrams.npz", lambda old: old[:500], "cannot be opened"),
        ("vocabulary.txt", lambda old: old + b"extra\n", "cannot be opened"),
        ("vocabulary.txt", lambda old: b"", "empty"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_in_one_line(saved, tmp_path, name, spoil, cause):
    for path in saved.iterdir():
        content = path.read_bytes()
        (tmp_path / path.name).write_bytes(spoil(content) if path.name == name else content)
    with pytest.raises(AacError, match=cause) as caught:
        load_captioner(tmp_path)
    assert "\n" not in str(caught.value)


def test_the_caption_command_takes_a_log_mel_model_and_needs_no_tagger(
    saved, scenes, trained, publisher, tmp_path, capsys
):
    from aac_helpers.cli import main

    path = write_audio(tmp_path / "a.wav", scenes.validation[0].audio())
    assert main(["caption", str(path), "--model", str(saved), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (aac.words(printed["caption"]), printed["events"]) == (trained.caption(path).split(), [])
