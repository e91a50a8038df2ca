"""The words that a team's conventions hang on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\d_]+|[?!]")
_STEM = 5
_FEWEST_MENTIONS = 4
_OVERRULED_SHARE = 0.6
_COMMON_SHARE = 0.03


def stems(text: str) -> set[str]:
    """The starts of a lower-case text's words. A Chinese character counts as a word."""
    return {word[:_STEM] for word in _WORD.findall(text)}


def mentions(texts: Iterable[str]) -> dict[str, list[int]]:
    """The places of the texts that have each stem, for the stems that several have."""
    places = defaultdict(list)
    for place, text in enumerate(texts):
        for stem in sorted(stems(text)):
            places[stem].append(place)
    return {stem: found for stem, found in places.items() if len(found) >= _FEWEST_MENTIONS}


def disputed(texts: Sequence[str], overruled: Sequence[bool], ordinary: Sequence[str]) -> set[str]:
    """The stems that are rare in `ordinary` texts, and on which the lessons mostly overrule the model."""
    counts = Counter(stem for text in ordinary for stem in stems(text))
    return {
        stem
        for stem, places in mentions(texts).items()
        if sum(overruled[place] for place in places) >= _OVERRULED_SHARE * len(places)
        and counts[stem] <= _COMMON_SHARE * len(ordinary)
    }
