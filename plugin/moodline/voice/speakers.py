"""Tell two speakers apart by voice, in one channel."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from moodline.voice.audio import Samples, Span, cut, quietest
from moodline.voice.timbre import Timbre

Array = NDArray[Any]

# In blocks, except that _DRIFTS counts windows.
_WINDOW, _STEP, _DRIFTS, _SAME_BREATH = 7, 3, (15, 25), 15
_DAMPINGS = (2, 6, 20)
_STARTS, _ROUNDS, _NEIGHBOURS, _MOST_COMPARED = 4, 3, 4, 2000
_SWITCH, _SWITCH_IN_A_PAUSE = 2.0, 0.5
_ONE_VOICE = 1.0


def tell_apart(samples: Samples, spans: Sequence[Span], timbre: Timbre, count: int | None = None) -> list[list[Span]]:
    """Each speaker's speech, the first to speak first. There are one or two, unless `count` says which."""
    if count == 1:
        return [list(spans)]
    parts = [timbre.blocks(cut(samples, [span])) for span in spans]
    blocks, lengths = np.concatenate(parts), np.array([len(part) for part in parts])
    sides = _sides(blocks, lengths)
    if _is_uniform(sides) or (count is None and _distance(blocks, sides) < _ONE_VOICE):
        return [list(spans)]
    found: dict[bool, list[Span]] = {}
    for span, own in zip(spans, np.split(sides, lengths.cumsum()[:-1]), strict=True):
        for side, run in _runs(samples, span, own):
            found.setdefault(side, []).append(run)
    return list(found.values())


def _sides(blocks: Array, lengths: Array) -> Array:
    """Which of two speakers each block belongs to. `lengths` counts the blocks of each span."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    ranges = [
        (first + start, first + min(start + _WINDOW, length))
        for first, length in zip(lengths.cumsum() - lengths, lengths, strict=True)
        for start in np.linspace(0, max(length - _WINDOW, 0), max(1, round((length - _WINDOW) / _STEP) + 1), dtype=int)
    ]
    if len(ranges) < 2 * _STARTS:
        return np.zeros(len(blocks), bool)
    windows, middles = np.array([blocks[start:end].mean(0) for start, end in ranges]), np.sum(ranges, 1) // 2
    grouped = _first_guess(windows, owners[middles])
    sides: Array = grouped[np.searchsorted((middles[1:] + middles[:-1]) / 2, np.arange(len(blocks)))]
    switches = np.where(np.diff(owners, prepend=-1), _SWITCH_IN_A_PAUSE, _SWITCH)
    for _ in range(_ROUNDS):
        if _is_uniform(grouped := sides[middles]):
            break
        sides = _likeliest_path((_by_means(blocks, windows, grouped) + _by_neighbours(blocks, sides)) / 2, switches)
    return sides


def _is_uniform(sides: Array) -> bool:
    return bool(sides.all() or not sides.any())


def _steadied(rows: Array, reach: float) -> Array:
    """Speakers take turns within seconds and a mood lasts longer, so what changes slowly is taken out."""
    return np.asarray(rows - gaussian_filter1d(rows, reach, axis=0))


def _first_guess(windows: Array, owners: Array) -> Array:
    """What several groupings agree on. What changes within one span is mostly the words, so it is damped."""
    changes = (windows[2:] - windows[:-2])[owners[2:] == owners[:-2]]
    dampers = [_damper(changes, mildness) for mildness in _DAMPINGS]
    votes = np.array([_two_groups(_steadied(windows, reach) @ damper) for reach in _DRIFTS for damper in dampers])
    return np.asarray(np.linalg.svd(votes - 0.5, full_matrices=False)[2][0] > 0)


def _damper(changes: Array, mildness: float) -> Array:
    """A matrix that shrinks the directions in which these changes are large."""
    variances, directions = np.linalg.eigh(changes.T @ changes)
    floor = mildness * variances.sum() / max(min(changes.shape), 1) + 1e-9
    return np.asarray(directions * np.sqrt(floor / (variances.clip(0) + floor)) @ directions.T)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def _two_groups(windows: Array) -> Array:
    """Two means by angle, started along each of the main axes."""
    windows, tried = _unit(windows), []
    for axis in np.linalg.eigh(windows.T @ windows)[1].T[-_STARTS:]:
        group = windows @ axis > 0
        for _ in range(10):
            likeness = windows @ _unit(np.array([windows[~group].sum(0), windows[group].sum(0)])).T
            group = likeness[:, 1] > likeness[:, 0]
        tried.append((likeness.max(1).sum(), group))
    return np.asarray(max(tried, key=lambda attempt: attempt[0])[1])


def _by_means(blocks: Array, windows: Array, grouped: Array) -> Array:
    """How far each block leans to the second speaker, along the line that best parts the two."""
    centres = np.array([windows[~grouped].mean(0), windows[grouped].mean(0)])
    gap, damper = centres[1] - centres[0], _damper(windows - centres[grouped.astype(int)], 3)
    direction = gap @ damper @ damper
    return np.asarray((blocks - centres.mean(0)) @ direction / (gap @ direction + 1e-9)).clip(-1.5, 1.5)


def _by_neighbours(blocks: Array, sides: Array) -> Array:
    """The same, by who makes the most similar sounds elsewhere. A speaker may have both a calm and an angry voice."""
    places, units, nearness = np.arange(len(blocks)), _unit(blocks - blocks.mean(0)), np.zeros((2, len(blocks)))
    for side, own in enumerate([places[~sides], places[sides]]):
        compared = own[:: 1 + len(own) // _MOST_COMPARED]
        for part in np.array_split(places, 1 + len(places) // _MOST_COMPARED):
            likeness = np.where(abs(part[:, None] - compared) < _SAME_BREATH, 0, units[part] @ units[compared].T)
            nearness[side, part] = np.sort(likeness)[:, -_NEIGHBOURS:].mean(1)
    leanings = nearness[1] - nearness[0]
    return np.asarray(0.7 * leanings / (leanings.std() + 1e-9))


def _likeliest_path(leanings: Array, switches: Array) -> Array:
    """Viterbi for two states. A block leans to the second by so much, and a switch just before it costs so much."""
    leads, lead = [], 0.0
    for leaning, cost in zip(leanings.tolist(), switches.tolist(), strict=True):
        leads.append(lead := leaning + min(max(lead, -cost), cost))
    sides = [leads[-1] > 0]
    for lead, cost in zip(leads[-2::-1], switches[:0:-1].tolist(), strict=True):
        sides.append(lead > 0 if abs(lead) > cost else sides[-1])
    return np.array(sides[::-1])


def _distance(blocks: Array, sides: Array) -> float:
    """Between the two sides' voices, less what any split of so few blocks would show."""
    first, second = blocks[~sides], blocks[sides]
    spread = (first.var(0).sum() * len(first) + second.var(0).sum() * len(second)) / len(blocks)
    chance = 3 * spread * (1 / len(first) + 1 / len(second))
    return float(np.sqrt(max(np.square(first.mean(0) - second.mean(0)).sum() - chance, 0)))


def _runs(samples: Samples, span: Span, sides: Array) -> Iterator[tuple[bool, Span]]:
    """The span, cut between words where the speaker changes."""
    changes = span.start + span.seconds / len(sides) * (np.flatnonzero(np.diff(sides)) + 1)
    cuts = [quietest(samples, Span(max(time - 0.15, span.start), min(time + 0.15, span.end))) for time in changes]
    edges = np.maximum.accumulate([span.start, *cuts, span.end]).tolist()
    for (side, _), (start, end) in zip(groupby(sides.tolist()), pairwise(edges), strict=True):
        if end - start > 0.05:
            yield side, Span(start, end)
