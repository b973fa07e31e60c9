"""Sound events: taggers that give AudioSet probabilities, and thresholds that make labels."""

from aac_helpers.events import thresholds

__all__ = ["thresholds"]
