"""Train the forecaster on predicted moods, and calibrate it on real chats."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from moodline.learning.calibration import fit_platt
from moodline.learning.examples import Example
from moodline.learning.forecaster import PROSPECT, Ensemble, Forecaster, course, exchange_features, level_score
from moodline.learning.losses import binary_loss, set_loss
from moodline.scoring.exchanges import AHEAD, Exchanges, voice_features
from moodline.scoring.outputs import EMOTION, OUTPUTS, SENTIMENT

FOLDS = 5
MIN_TURNS = 6
MIN_CHATS = 20
# A real change is half a level or more; a forecast one must be over a quarter of one.
_REAL_CHANGE = 0.25
_LEAST_THRESHOLD = 0.15


class Moments(NamedTuple):
    """One row for each turn after which the customer writes again. Labels are NaN where the chat ends first."""

    sums: Tensor
    prospects: Tensor
    risk: Tensor
    is_agent: Tensor
    weight: Tensor
    fold: Tensor


def is_chat(example: Example) -> bool:
    """Long enough to learn a course from, with at least three of the customer's turns labelled."""
    return len(example.agents) >= MIN_TURNS and (~np.isnan(example.targets[example.agents == 0, 0])).sum() >= AHEAD


def moments(chats: Sequence[Example], moods: Sequence[Tensor]) -> Moments:
    """`moods` holds each chat's predicted outputs [turns, OUTPUTS]. If any chat has voices, all get their features."""
    rows = []
    for chat, predicted in _with_voices(chats, moods):
        exchanges, fold = Exchanges.empty(predicted.shape[1]), zlib.crc32(chat.group.encode()) % FOLDS
        for turn, features in enumerate(predicted):
            exchanges = exchanges.after(bool(chat.agents[turn]), features)
            agents, targets = chat.agents[turn + 1 :], chat.targets[turn + 1 :]
            coming = targets[agents == 0][:AHEAD, SENTIMENT]
            if not np.isnan(coming).all():
                risk = (coming[:, 2:].sum(1) == 0).any()  # a label set with negative levels only
                rows.append((exchanges.sums, _prospects(agents, targets), risk, chat.agents[turn], chat.weight, fold))
    return Moments(*(torch.from_numpy(np.array(column, np.float32)) for column in zip(*rows, strict=True)))


def _with_voices(chats: Sequence[Example], moods: Sequence[Tensor]) -> Iterator[tuple[Example, NDArray[np.float32]]]:
    """A call comes twice, once unheard, so that the same forecaster still serves chats."""
    hears = any(any(chat.voices) for chat in chats)
    for chat, predicted in zip(chats, moods, strict=True):
        if any(chat.voices):
            yield chat, np.hstack([predicted.numpy(), [voice_features(voice) for voice in chat.voices]])
        unheard = [voice_features(None)] * len(predicted)
        yield chat, np.hstack([predicted.numpy(), unheard]) if hears else predicted.numpy()


def _resized(sums: Tensor, features: int) -> Tensor:
    """With the voice's features dropped or left empty, since chats may calibrate what calls taught, or the reverse."""
    if sums.shape[-1] == features + 1:
        return sums
    return torch.cat([sums[..., :OUTPUTS], sums.new_zeros(*sums.shape[:-1], features - OUTPUTS), sums[..., -1:]], -1)


def _prospects(agents: NDArray[np.float32], targets: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each speaker's next runs of turns, each under the label of its last turn."""
    prospects, taken = np.full((2, AHEAD, PROSPECT), np.nan, np.float32), [0, 0]
    for speaker, run in groupby(range(len(agents)), lambda turn: int(agents[turn])):
        if taken[speaker] == AHEAD:
            break
        prospects[speaker, taken[speaker]] = targets[max(run), :PROSPECT]
        taken[speaker] += 1
    return prospects


def _fit(features: Tensor, data: Moments, rows: Tensor) -> Ensemble:
    ensemble = Ensemble(features.shape[1], ahead=data.prospects.shape[2])
    steps = 600
    optimiser = torch.optim.AdamW(ensemble.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for chosen in torch.multinomial(data.weight * rows, steps * 256, replacement=True).chunk(steps):
        loss = torch.zeros(())
        for logits in ensemble(features[chosen]):
            (prospects, risk), labels = ensemble.split(logits), data.prospects[chosen]
            for part in SENTIMENT, EMOTION:
                loss = loss + set_loss(prospects[..., part], labels[..., part]).mean()
            loss = loss + binary_loss(risk, data.risk[chosen]).mean()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    return ensemble.eval().requires_grad_(False)


def fit_forecaster(forecaster: Forecaster, data: Moments) -> None:
    """The second level learns from guesses that the first made about chats it had not seen."""
    features, everything = exchange_features(data.sums), torch.ones_like(data.weight)
    forecaster.first = _fit(features, data, everything)
    guesses = forecaster.first.guesses(features)
    for fold in range(FOLDS):
        held = data.fold == fold
        if held.any() and not held.all():
            guesses[held] = _fit(features, data, ~held).guesses(features[held])
    forecaster.second = _fit(torch.cat([features, guesses], 1), data, everything)


def calibrate_forecaster(forecaster: Forecaster, data: Moments) -> None:
    """Fit `risk` to its real frequency, and set the thresholds so that each trend is called as often as it happens."""
    data = Moments(*(column[data.is_agent == 0] for column in data))
    forecaster.risk_scale = torch.tensor([1.0, 0.0])  # a model to train from brings its own
    with torch.no_grad():
        prospects, risk, _ = forecaster.eval()(_resized(data.sums, forecaster.turn_features))
    forecaster.risk_scale = fit_platt(risk.logit(1e-6), data.risk)

    earlier, outlook = course(data.sums, level_score(prospects[:, 0]).mean(1))
    line = torch.linalg.lstsq(torch.stack([earlier, torch.ones_like(earlier)], 1), outlook[:, None], driver="gelsd")
    forecaster.usual = line.solution[:, 0].contiguous()
    members = data.prospects[:, 0, :, SENTIMENT]
    real = forecaster.departure(*course(data.sums, level_score(members / members.sum(-1, keepdim=True)).nanmean(1)))
    forecast = forecaster.departure(earlier, outlook)
    forecaster.thresholds = torch.stack(
        [(side * forecast).quantile(1 - (side * real >= _REAL_CHANGE).float().mean()) for side in (-1, 1)]
    ).clamp(min=_LEAST_THRESHOLD)
