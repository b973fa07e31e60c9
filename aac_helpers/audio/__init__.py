"""Reading audio, log-Mel features, and the synthesiser."""

#: Samples a second, of all audio for which no other rate is given.
SAMPLE_RATE = 44_100
