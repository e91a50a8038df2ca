"""From labelled transcripts to a model folder."""

import logging
import random
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from moodline.errors import MoodlineError
from moodline.hashes import sha256
from moodline.learning.batches import Encode, predict
from moodline.learning.calibration import calibrate
from moodline.learning.encoders import FrozenEncoder, PretrainedEncoder
from moodline.learning.examples import Example, read_examples, sentences_of, trainable_outputs
from moodline.learning.export import export_network, load_network
from moodline.learning.forecasting import MIN_CHATS, Moments, calibrate_forecaster, fit_forecaster, is_chat, moments
from moodline.learning.losses import set_loss
from moodline.learning.network import Network, activate
from moodline.learning.quantising import export_encoder
from moodline.learning.settings import Settings
from moodline.learning.stages import Stages
from moodline.learning.workspace import Workspace
from moodline.scoring import language
from moodline.scoring.folder import ENCODER, Manifest, Shape
from moodline.scoring.outputs import SENTIMENT

log = logging.getLogger(__name__)
_VALIDATION_SHARE = 0.1


def train(settings: Settings, *, resume: bool = False) -> Manifest:
    """Train a model and write it to `settings.output`."""
    base = Manifest.read(settings.base) if settings.base else None
    examples, validation = read_examples(settings.transcripts), read_examples(settings.validation)
    real_chats = [chat for chat in read_examples(settings.real_chats) if is_chat(chat)]
    outputs = trainable_outputs(examples)
    languages = _languages(settings.languages or (base.languages if base else ()), examples)
    if not validation:
        examples, validation = _split(examples, settings.seed)

    workspace = Workspace(settings.output.resolve())
    with workspace.used(settings, resume=resume):
        network, has_forecast = _fit(settings, workspace, examples, validation, real_chats)
        export_network(network, workspace.model, forecast=has_forecast)
        manifest = Manifest(
            name=settings.name or workspace.output.name,
            languages=languages,
            outputs=[*outputs, "forecast"] if has_forecast else outputs,
            encoder=base.encoder if base else Path(settings.encoder).name,
            encoder_sha256=sha256(workspace.model / ENCODER),
            shape=network.shape,
        )
        manifest.write(workspace.model)
    return manifest


def _fit(
    settings: Settings,
    workspace: Workspace,
    examples: Sequence[Example],
    validation: Sequence[Example],
    real_chats: Sequence[Example],
) -> tuple[Network, bool]:
    """Write the encoder. Returns the network above it, and whether there were enough chats to train its forecaster."""
    labelled = [example for example in examples if len(example.labelled)]
    chats = [example for example in labelled if is_chat(example)]
    stages = Stages(settings, workspace.root, torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    log.info(
        "Training on %d conversations, validating on %d, on the %s.", len(examples), len(validation), stages.device
    )
    torch.manual_seed(settings.seed)
    if settings.base:
        shutil.copytree((settings.base / ENCODER).parent, (workspace.model / ENCODER).parent, dirs_exist_ok=True)
        network = load_network(settings.base).to(stages.device)
    else:
        network = _train_encoder(stages, labelled, examples, validation, workspace.model)

    groups = stages.plan(labelled, settings.epochs if settings.base else 1, "last pass")
    needed = [*(example for group in groups for example in group), *chats, *validation, *real_chats]
    encoder = FrozenEncoder(workspace.model, sentences_of(needed), stages.device)
    stages.settle(encoder, network, groups)
    if validation:
        calibrate(network.reader.classifier.heads, *_report("int8", network, encoder, validation))
    if has_forecast := len(chats) >= MIN_CHATS:
        torch.manual_seed(settings.seed)
        real_chats = real_chats or [example for example in validation if is_chat(example)] or chats
        learnt, real = _moments(network, encoder, chats), _moments(network, encoder, real_chats)
        fit_forecaster(network.forecaster.cpu(), learnt)
        calibrate_forecaster(network.forecaster, real)
    return network, has_forecast


def _train_encoder(
    stages: Stages,
    labelled: Sequence[Example],
    examples: Sequence[Example],
    validation: Sequence[Example],
    folder: Path,
) -> Network:
    layers = stages.settings.layers
    encoder = PretrainedEncoder(stages.settings.encoder).to(stages.device)
    if layers and layers > encoder.layers:
        raise MoodlineError(f"--layers is {layers}, but the encoder has only {encoder.layers}.")
    network = Network(Shape(encoder.width)).to(stages.device)
    stages.fine_tune(encoder, network, labelled)
    _report(f"{encoder.layers} layers", network, encoder, validation)
    if layers and layers < encoder.layers:
        encoder, network = stages.distil(encoder, network, examples, layers)
        _report(f"{layers} layers", network, encoder, validation)
    export_encoder(encoder, folder)
    return network


def _split(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    groups = sorted({example.group for example in examples})
    held = set(random.Random(seed).sample(groups, int(len(groups) * _VALIDATION_SHARE)))
    return [e for e in examples if e.group not in held], [e for e in examples if e.group in held]


def _languages(given: Sequence[str], examples: Sequence[Example]) -> list[str]:
    """Those asked for, else those that at least one conversation in twenty is written in, commonest first."""
    known = language.known_languages()
    if unknown := [code for code in given if code not in known]:
        raise MoodlineError(f'Language "{unknown[0]}" cannot be identified. Use one of {", ".join(known)}.')
    if given:
        return list(given)
    sample = random.Random(0).sample(examples, min(len(examples), 2000))
    counts = Counter(
        example.language
        if example.language in known
        else known[language.evidence(" ".join(map(" ".join, example.sentences))).argmax()]
        for example in sample
    ).most_common()
    return [str(code) for code, count in counts if count >= min(len(sample) / 20, counts[0][1])]


def _report(
    stage: str, network: Network, encode: Encode, examples: Sequence[Example]
) -> tuple[torch.Tensor, torch.Tensor]:
    """Log the validation loss of sentiment, and return the logits and the labels."""
    if not examples:
        return torch.empty(0), torch.empty(0)
    logits = torch.cat(predict(network, encode, examples))
    labels = torch.from_numpy(np.concatenate([example.targets for example in examples]))
    loss = set_loss(logits[:, SENTIMENT], labels[:, SENTIMENT])[~labels[:, 0].isnan()].mean()
    log.info("Validation loss, %s: %.4f", stage, loss)
    return logits, labels


def _moments(network: Network, encode: Encode, chats: Sequence[Example]) -> Moments:
    return moments(chats, [activate(logits) for logits in predict(network, encode, chats)])
