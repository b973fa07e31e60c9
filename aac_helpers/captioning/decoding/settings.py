"""The settings by which a caption is chosen, and what comes of them."""

from dataclasses import dataclass

from aac_helpers.errors import AacError, check_choice

MAX_CANDIDATES = 256


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """How a caption is chosen. The default is a beam search of width 3.

    method: `beam` keeps the likeliest captions at each step; `sample` draws words at random.
    candidates: how many beams or samples. One beam is greedy decoding.
    temperature: for sampling. Below 1 favours likely words, and above 1 unlikely ones.
    top_k, top_p: sample among the `top_k` likeliest words (0 is all), and among the fewest whose
        probabilities add up to `top_p`.
    length_penalty: candidates are ranked by log-probability / length ** length_penalty.
    consensus: choose the candidate that agrees best with the others, not the likeliest.
    no_repeat: no run of this many words comes twice, nor a word twice in a row. 0 allows both.
    repeat_content: whether a content word may come twice, in any form.
    grammar: no caption ends on a word such as "the" or "with", or mixes up "a" and "an".
    """

    method: str = "beam"
    candidates: int = 3
    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    seed: int = 0
    length_penalty: float = 0.5
    consensus: bool = False
    no_repeat: int = 3
    repeat_content: bool = True
    grammar: bool = True
    min_words: int = 1
    max_words: int = 30

    def __post_init__(self) -> None:
        check_choice("decoding method", self.method, ("beam", "sample"))
        requirements = {
            f"1 <= candidates <= {MAX_CANDIDATES}": 1 <= self.candidates <= MAX_CANDIDATES,
            "temperature > 0": self.temperature > 0,
            "0 < top_p <= 1": 0 < self.top_p <= 1,
            "top_k, no_repeat and seed >= 0": min(self.top_k, self.no_repeat, self.seed) >= 0,
            "1 <= min_words <= max_words <= 200": 1 <= self.min_words <= self.max_words <= 200,
            'method="sample" for temperature, top_k or top_p': self.method == "sample"
            or (self.temperature, self.top_k, self.top_p) == (1, 0, 1),
        }
        if unmet := [rule for rule, met in requirements.items() if not met]:
            raise AacError(f"Decoding needs {', and '.join(unmet)}.")


@dataclass(frozen=True)
class Candidate:
    """A caption, its log-probability, and whether the model ended it before `max_words`."""

    caption: str
    log_probability: float
    finished: bool
