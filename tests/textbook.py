"""Slow, plain versions of what the package does quickly, to test it and to time it against."""

import librosa
import numpy as np

import aac_helpers as aac
from aac_helpers.keras_startup import import_keras
from aac_helpers.text.vocabulary import EOS, PAD, SOS, UNK


def librosa_log_mel(path):
    audio, rate = librosa.load(path, sr=44_100)
    power = librosa.feature.melspectrogram(
        y=audio, sr=rate, n_fft=1024, hop_length=512, window="hamming", n_mels=64
    )
    return np.log(power + 1e-6).T


def one_clip_at_a_time(captioner, inputs, decoding):
    """A textbook beam search, with no rules against repeats. All beams share each model call."""
    ops = import_keras().ops
    encoder, decoder = captioner.network.encoder, captioner.network.decoder
    memory, valid = encoder(*map(ops.convert_to_tensor, aac.pad_inputs([inputs], encoder.stride)))
    beams = [(0.0, [SOS], np.array(decoder.start(memory, valid, 1))[0, 0])]
    for step in range(decoding.max_words + 1):
        growing = [beam for beam in beams if beam[1][-1] != EOS]
        if not growing:
            break
        last = ops.convert_to_tensor([[[tokens[-1]] for _, tokens, _ in growing]])
        states = ops.convert_to_tensor(np.array([[state for _, _, state in growing]]))
        logits, states, _ = decoder(last, states, memory, valid)
        log_p = np.array(ops.log_softmax(logits[0, :, -1]))
        log_p[:, [PAD, SOS, UNK] + [EOS] * (step == 0)] = -np.inf
        beams = [beam for beam in beams if beam[1][-1] == EOS]
        for (total, tokens, _), row, state in zip(growing, log_p, np.array(states[0]), strict=True):
            best = np.argpartition(-row, decoding.candidates)[: decoding.candidates]
            beams += [(total + row[word], [*tokens, word], state) for word in best]
        beams = sorted(beams, key=lambda beam: -beam[0])[: decoding.candidates]

    def rank(beam):
        return beam[1][-1] == EOS, beam[0] / (len(beam[1]) - 1) ** decoding.length_penalty

    return captioner.vocabulary.decode(max(beams, key=rank)[1][:-1])
