"""The ready captioner's training data, which is made from text alone."""
