"""The optimisation loop, with checkpoints."""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

from moodline.learning.examples import Example

CHECKPOINT_SECONDS = 60.0
_WARM_UP = 0.06


class Descent:
    """AdamW for a known number of steps. Each part's learning rate rises quickly to its own peak, then falls to 0."""

    def __init__(self, parts: Sequence[tuple[Iterable[nn.Parameter], float]], steps: int) -> None:
        groups = [{"params": [p for p in weights if p.requires_grad], "lr": rate} for weights, rate in parts]
        self.optimiser = torch.optim.AdamW(groups, fused=True)
        self._rates, self._steps = [rate for _, rate in parts], steps

    def take(self, step: int, loss: Tensor) -> None:
        share = (step + 1) / (self._steps + 1)
        for group, rate in zip(self.optimiser.param_groups, self._rates, strict=True):
            group["lr"] = rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_([p for group in self.optimiser.param_groups for p in group["params"]], 1.0)
        self.optimiser.step()


def optimise(
    parts: Sequence[tuple[nn.Module, float]],
    groups: Sequence[Sequence[Example]],
    loss_of: Callable[[Sequence[Example], random.Random], Tensor],
    checkpoint: Path,
    seed: int,
    watch: Callable[[int], None] | None = None,
) -> None:
    """Take one step for each group, with each part at its own learning rate, going on from `checkpoint` if it exists.

    Every step seeds itself, so a resumed run ends with the same weights as an unbroken one. `watch` is told how many
    steps are done after each.
    """
    modules = nn.ModuleList(module for module, _ in parts)
    learned = {name: weight for name, weight in modules.named_parameters() if weight.requires_grad}
    descent = Descent([(module.parameters(), rate) for module, rate in parts], len(groups))
    optimiser, done = descent.optimiser, 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        modules.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["steps"]

    modules.train()
    saved_at = time.monotonic()
    progress = tqdm(range(done, len(groups)), checkpoint.stem, len(groups), initial=done, mininterval=1)
    for step in progress:
        rng = random.Random(f"{seed} {checkpoint.stem} {step}")
        torch.manual_seed(rng.getrandbits(32))
        loss = loss_of(groups[step], rng)
        descent.take(step, loss)
        if watch:
            watch(step + 1)
            modules.train()
        if step % 20 == 0:
            progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        if step + 1 == len(groups) or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"weights": learned, "optimiser": optimiser.state_dict(), "steps": step + 1}, partial)
            partial.replace(checkpoint)
            saved_at = time.monotonic()
    modules.eval()
