"""Generated captions for music, which AudioCaps leaves out and Clotho hardly has."""

from random import Random

# Each instrument's AudioSet label, and how a caption says it.
_INSTRUMENTS = {
    "Guitar": "a guitar", "Electric guitar": "an electric guitar", "Bass guitar": "a bass guitar",
    "Acoustic guitar": "an acoustic guitar", "Banjo": "a banjo", "Ukulele": "a ukulele",
    "Mandolin": "a mandolin", "Sitar": "a sitar", "Harp": "a harp", "Piano": "a piano",
    "Electric piano": "an electric piano", "Organ": "an organ", "Synthesizer": "a synthesizer",
    "Harpsichord": "a harpsichord", "Drum": "a drum", "Drum kit": "drums", "Tabla": "a tabla",
    "Vibraphone": "a vibraphone", "Marimba, xylophone": "a xylophone", "Trumpet": "a trumpet",
    "Glockenspiel": "a glockenspiel", "Trombone": "a trombone",
    "Musical instrument": "an instrument", "Violin, fiddle": "a violin", "Cello": "a cello",
    "Double bass": "a double bass", "Flute": "a flute", "Saxophone": "a saxophone",
    "Clarinet": "a clarinet", "Harmonica": "a harmonica", "Accordion": "an accordion",
    "Bagpipes": "bagpipes", "Didgeridoo": "a didgeridoo",
}  # fmt: skip
_GENRES = {
    "Pop music": "pop", "Hip hop music": "hip hop", "Rock music": "rock", "Reggae": "reggae",
    "Heavy metal": "heavy metal", "Country": "country", "Funk": "funk", "Folk music": "folk",
    "Jazz": "jazz", "Classical music": "classical", "Electronic music": "electronic",
    "Techno": "techno", "Ambient music": "ambient", "Blues": "blues", "Dance music": "dance",
    "Orchestra": "orchestral", "Video game music": "video game", "Scary music": "eerie",
}  # fmt: skip
_SINGERS = {
    "Singing": "someone", "Male singing": "a man", "Female singing": "a woman",
    "Child singing": "a child", "Choir": "a choir",
}  # fmt: skip

# For each kind of music: the labels, the brief patterns, and the detailed patterns.
_KINDS = [
    (
        _INSTRUMENTS,
        ["music is played on {}", "someone plays music on {}"],
        ["someone is playing a piece of music on {}", "a piece of music is played on {}"],
    ),
    (
        _GENRES,
        ["{} music plays", "{} music is playing"],
        ["a piece of {} music is being played", "some {} music is playing the whole time"],
    ),
    (
        _SINGERS,
        ["{} sings while music plays", "music plays and {} sings"],
        ["{} is singing a song while music is playing", "music is playing as {} sings along"],
    ),
    (
        {"Speech": "someone"},
        ["music plays and {} speaks", "{} talks while music plays"],
        ["{} is talking while music plays in the background", "music is playing as {} speaks"],
    ),
    (
        {"Music": "music"},
        ["{} plays", "{} is playing"],
        ["a piece of {} is being played", "some {} is playing the whole time"],
    ),
]


def music_captions(count: int) -> list[tuple[str, str, dict[str, float]]]:
    """(caption, style, label probabilities), with `Music` on top as taggers have it."""
    random = Random(0)
    examples = []
    for names, brief, detailed in random.choices(_KINDS, [5, 2, 1.5, 0.7, 1], k=count):
        label = random.choice(list(names))
        style, patterns = random.choice([("brief", brief), ("detailed", detailed)])
        probabilities = {label: random.uniform(0.25, 0.9), "Music": 0.9}
        examples.append((random.choice(patterns).format(names[label]), style, probabilities))
    return examples
