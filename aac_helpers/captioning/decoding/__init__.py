"""Choosing a caption's words from a decoder's probabilities."""
