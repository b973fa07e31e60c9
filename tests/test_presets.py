"""What every preset, and a learner's own parts, must do."""

import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers, ops

import aac_helpers as aac
from aac_helpers.captioning.batches import pad_inputs, pad_on_the_left
from aac_helpers.captioning.encoders import centre_log_mel
from aac_helpers.captioning.training import examples
from aac_helpers.captioning.training.initial_weights import fill_word_vectors
from aac_helpers.layers.wide_gru import WideGru
from aac_helpers.text.vocabulary import EOS, SOS
from tests.tiny_models import TINY, small, without_captions, write_corpus

RECIPE = aac.Recipe(epochs=7, batch_size=8, learning_rate=5e-3)
RELEASED = Path(__file__).parent / "released"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return aac.folder_corpus(write_corpus(tmp_path_factory.mktemp("presets") / "sounds", clips=90))


@pytest.fixture(scope="module", params=aac.PRESETS)
def model(request, corpus):
    tagger = "builtin" if request.param == "events" else None
    features = aac.log_mel if request.param == "embeddings" else None
    preset = small(request.param)
    return aac.train(corpus, preset=preset, recipe=RECIPE, tagger=tagger, features=features)


def right_captions(model, clips):
    captions = model.caption_clips(without_captions(clips))
    return sum(caption in clip.captions for caption, clip in zip(captions, clips, strict=True))


def test_it_learns_to_caption_new_clips_from_their_audio_alone(model, corpus):
    clips = corpus.validation + corpus.test
    assert right_captions(model, clips) >= len(clips) * 5 / 6


def test_it_reopens_with_the_same_captions(model, corpus, tmp_path):
    saved = aac.save_captioner(model, tmp_path / "model")
    reopened = aac.load_captioner(saved, features=getattr(model.input, "function", None))
    assert reopened.architecture == model.architecture
    before, after = (
        one.candidates(one.inputs(corpus.test), aac.Decoding()) for one in (model, reopened)
    )
    assert before == after


def test_its_graphs_give_what_its_layers_do(model, corpus):
    encoder, decoder = model.network.encoder, model.network.decoder
    batch = pad_inputs(list(model.inputs(corpus.test)), encoder.stride)
    memory, valid = encoder(*map(ops.convert_to_tensor, batch))
    pairs = [(model._encoder_graph, encoder, tuple(map(ops.convert_to_tensor, batch)))]
    if model.architecture.decoder == "attention-gru":  # no other has a graph
        token = ops.full((len(memory), 1, 1), SOS, "int32")
        step = token, decoder.start(memory, valid, 1), memory, valid
        pairs.append((model._step_graph, decoder, step))
    for graph, layer, arguments in pairs:
        assert graph is not layer
        for fast, plain in zip(graph(*arguments), layer(*arguments), strict=True):
            np.testing.assert_allclose(fast, plain, atol=1e-3)


def test_padding_changes_nothing(model, corpus):
    inputs = model.inputs(corpus.test)
    inputs = [inputs[0][:1], inputs[1][:37], np.tile(inputs[2], (3, 1))]
    together = model.candidates(inputs, aac.Decoding())
    for one, (in_batch, *_) in zip(inputs, together, strict=True):
        alone = model.candidates([one], aac.Decoding())[0][0]
        assert alone.caption == in_batch.caption
        assert alone.log_probability == pytest.approx(in_batch.log_probability, abs=1e-3)


def test_no_reference_or_its_vector_reaches_it_at_evaluation(model, corpus, monkeypatch):
    def decoder_inputs(clips):
        seen, call = [], type(model.network.decoder).call

        def spy(self, tokens, state, memory, valid, training=False):
            seen.append([ops.convert_to_numpy(one).tolist() for one in (tokens, state, memory)])
            return call(self, tokens, state, memory, valid)

        with monkeypatch.context() as patch:
            patch.setattr(type(model.network.decoder), "call", spy)
            patch.setattr(model, "_step_graph", model.network.decoder)  # a graph would skip the spy
            patch.setattr(examples, "sentence_vectors", None)
            aac.evaluate(model, aac.Corpus("test", lambda split: clips), metrics=["cider_d"])
        return sorted(seen)  # threads caption the clips in any order

    other_references = [replace(clip, captions=("a cow moos",)) for clip in corpus.test]
    seen = decoder_inputs(corpus.test)
    assert seen and seen == decoder_inputs(other_references)


def test_writing_word_by_word_scores_as_teacher_forcing_does(model, corpus):
    inputs = model.inputs(corpus.test[:1])
    best = model.candidates(inputs, aac.Decoding(candidates=1))[0][0]
    tokens = model.vocabulary.encode_all([best.caption])
    if steps := getattr(model.network.decoder, "fixed_steps", 0):
        tokens = pad_on_the_left(tokens, steps)
    batch = *pad_inputs(list(inputs), model.network.encoder.stride), tokens[None, :, :-1]
    logits = model.network(*map(ops.convert_to_tensor, batch))["logits"][0, 0]
    forced = -ops.sparse_categorical_crossentropy(tokens[0, 1:], logits, from_logits=True)
    assert float(ops.sum(forced)) == pytest.approx(best.log_probability, abs=1e-3)


def test_its_recurrent_layers_and_masks_suit_cudnn(model, corpus, monkeypatch):
    masks = []

    def spying_on(call):
        def spy(self, sequences, initial_state=None, mask=None, training=False):
            assert self.activation is keras.activations.tanh and self.use_bias
            assert self.recurrent_activation is keras.activations.sigmoid
            assert getattr(self, "reset_after", True)
            assert not (self.unroll or self.dropout or self.recurrent_dropout)
            masks.append(np.ones((1, 1), bool) if mask is None else ops.convert_to_numpy(mask))
            return call(self, sequences, initial_state, mask, training)

        return spy

    for kind in (layers.GRU, layers.LSTM):
        monkeypatch.setattr(kind, "call", spying_on(kind.call))
    usual = model.inputs(corpus.test)[0]
    nothing_heard = np.zeros_like(usual[:1])
    batch = *pad_inputs([nothing_heard, usual], model.network.encoder.stride), np.ones((2, 1, 3))
    model.network(*map(ops.convert_to_tensor, batch), training=False)
    assert masks
    for mask in masks:
        assert mask[:, 0].all() and (np.diff(mask.astype(int)) <= 0).all()


@pytest.mark.parametrize("preset", ["baseline", "sbert"])
def test_the_large_presets_have_their_stated_size(preset):
    captions = ["a bell rings", "rain falls"]
    rarities = aac.DocumentFrequencies.of([[one] for one in captions])
    model = aac.Captioner(aac.PRESETS[preset], aac.Vocabulary.from_captions(captions), rarities)
    encoder = model.network.encoder
    assert [layer.forward_layer.units for layer in encoder.grus.stack] == [256] * 3
    assert (encoder.stride, encoder.width) == (1, 384 if preset == "sbert" else 512)


@pytest.mark.parametrize("with_gpu", [False, True])
def test_the_wide_gru_has_the_outputs_and_gradients_of_keras_s(with_gpu, monkeypatch):
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: ["GPU"] * with_gpu)
    rng = np.random.default_rng(0)
    frames = ops.convert_to_tensor(rng.normal(size=(3, 9, 5)), "float32")
    valid = ops.convert_to_tensor(np.arange(9) < np.array([[9], [4], [1]]))
    results, weights = [], None
    for kind in (layers.GRU, WideGru):
        layer = layers.Bidirectional(kind(4, return_sequences=True, use_cudnn=False))
        layer(frames, mask=valid)
        weights = weights or [rng.normal(size=one.shape) for one in layer.weights]
        layer.set_weights(weights)
        with tf.GradientTape() as tape:
            outputs = layer(frames, mask=valid)
            loss = ops.sum(outputs**2)
        results.append([outputs, *tape.gradient(loss, [one.value for one in layer.weights])])
    for theirs, ours in zip(*results, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize(("version", "limit"), [("2.20.0", "AVX2"), ("2.22.0", None)])
def test_only_a_tensorflow_that_is_wrong_with_avx_512_is_kept_from_it(version, limit, monkeypatch):
    monkeypatch.setattr(tf, "__version__", version)
    monkeypatch.setattr(os, "environ", {})
    aac.import_keras()
    assert os.environ.get("ONEDNN_MAX_CPU_ISA") == limit


def test_the_baseline_s_captions_are_padded_on_the_left_and_cut_to_fit():
    tokens = np.array([[SOS, 7, 8, EOS, 0, 0, 0], [SOS, 4, 5, 6, 7, 8, EOS]])
    assert pad_on_the_left(tokens, 4).tolist() == [[SOS, SOS, 7, 8, EOS], [SOS, 4, 5, 6, EOS]]


class FrameEncoder(aac.Part):
    stride = 1

    def __init__(self, *, width):
        super().__init__()
        self.width, self.dense = width, layers.Dense(width, activation="relu")

    def call(self, inputs, valid, training=False):
        return self.dense(centre_log_mel(inputs, valid)), valid


class LastWordDecoder(aac.Part):
    def __init__(self, vocabulary_size, memory_width):
        super().__init__()
        self.embed = layers.Embedding(vocabulary_size, memory_width)
        self.score_words = layers.Dense(vocabulary_size)

    def start(self, memory, valid, captions):
        return ops.zeros((ops.shape(memory)[0], captions, 1))

    def call(self, tokens, state, memory, valid, training=False):
        heard = ops.max(memory * ops.cast(valid, memory.dtype)[..., None], axis=1)
        return self.score_words(self.embed(tokens) * heard[:, None, None]), state, None


def test_a_learner_s_own_parts_train_save_and_reopen(corpus, tmp_path, monkeypatch):
    monkeypatch.setitem(aac.ENCODERS, "mine", FrameEncoder)
    monkeypatch.setitem(aac.DECODERS, "mine", LastWordDecoder)
    mine = aac.Architecture("mine", {"width": 64}, "mine", {})
    aac.train(corpus, preset=mine, recipe=replace(RECIPE, learning_rate=0.03), out=tmp_path / "m")
    assert right_captions(aac.load_captioner(tmp_path / "m"), corpus.validation + corpus.test) >= 15

    monkeypatch.delitem(aac.ENCODERS, "mine")
    with pytest.raises(aac.AacError, match=r"'mine' is not in aac_helpers\.ENCODERS"):
        aac.load_captioner(tmp_path / "m")


def test_word_vectors_start_from_sbert_when_asked():
    captions = ["dog puppy rain drizzle"]
    rarities = aac.DocumentFrequencies.of([captions])
    architecture = replace(TINY, word_vectors="sbert")
    model = aac.Captioner(architecture, aac.Vocabulary.from_captions(captions), rarities)
    fill_word_vectors(model, captions)
    table = model.network.decoder.embed.get_weights()[0]
    dog, puppy, rain, _ = (table[model.vocabulary.ids[word]] for word in captions[0].split())
    assert np.linalg.norm(dog - puppy) < 0.8 * np.linalg.norm(dog - rain)


@pytest.mark.parametrize("answers", sorted(RELEASED.glob("format-*.json")), ids=lambda p: p.stem)
def test_a_model_of_each_released_format_writes_what_it_wrote_then(answers):
    model = aac.load_captioner(answers.with_suffix(""))
    for kind, (caption, log_probability) in json.loads(answers.read_text()).items():
        clip = aac.Clip(kind, (), SimpleNamespace(render=partial(aac.synthesise, kind)))
        best = model.candidates(model.inputs([clip]), aac.Decoding())[0][0]
        assert best.caption == caption
        assert best.log_probability == pytest.approx(log_probability, abs=0.01)
