import json
import runpy
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from conftest import ROOT, long_chats
from lessons import NEGATIVE, NEUTRAL, UNSEEN_CANCELLING, accepted_batch, flipped, ordinary
from moodline import MoodlineError, Scorer, Turn
from moodline.learning.examples import sentences_of
from moodline.learning.rehearsal import MIN_LESSONS, Lesson, gate, rehearse
from moodline.learning.rehearsal.cache import encode_cached
from moodline.learning.rehearsal.corpus import parse
from moodline.learning.rehearsal.doubts import doubts
from moodline.learning.rehearsal.lessons import held_out
from moodline.learning.rehearsal.lineage import ORIGIN, Lineage
from moodline.learning.rehearsal.polarity import agrees, last_shares
from moodline.learning.rehearsal.regression import undisputed
from moodline.learning.rehearsal.retraining import Rehearsal, one_thread
from moodline.learning.rehearsal.samples import HISTORY_TURNS, to_example
from moodline.learning.rehearsal.sweep import Sweep
from moodline.mood import POLARITY_OF
from moodline.scoring.folder import WEIGHTS, resolve


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    with one_thread():
        yield


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def shipped():
    return Lineage.read(resolve())


@pytest.fixture(scope="module")
def rehearsal(shipped, cache):
    return Rehearsal.open(shipped, cache=cache)


@pytest.fixture(scope="module")
def taught(tmp_path_factory, cache):
    """The folder of a version that has learnt a team's convention, its verdict, and the phases that were announced."""
    folder, phases = tmp_path_factory.mktemp("version"), []
    return (
        folder,
        rehearse(resolve(), folder, "team-1", accepted_batch(), [], cache=cache, progress=phases.append),
        phases,
    )


def failed(checks):
    return {check.name for check in checks if not check.passed}


def test_a_teams_convention_is_learned(taught, scorer):
    folder, verdict, _ = taught
    version = Scorer.load(folder)
    assert (verdict.accepted, verdict.reason) == (True, "")
    assert [model.score(UNSEEN_CANCELLING).polarity for model in (scorer, version)] == ["neutral", "negative"]
    assert version.score("I want to open an account.").polarity == "neutral"


def test_held_out_lessons_are_learned_too(taught):
    version, lessons = Scorer.load(taught[0]), accepted_batch()
    right = [version.score(lesson.turns).polarity == POLARITY_OF[lesson.sentiment[0]] for lesson in lessons]
    assert taught[1].learned == sum(right) >= len(lessons) - 1


def test_the_other_outputs_hold(taught, scorer):
    moods = [
        [mood for turns in long_chats(30) for mood in model.score_turns(turns)]
        for model in (scorer, Scorer.load(taught[0]))
    ]
    before, after = (
        np.array([[m.valence, m.activation, m.dominance, m.forecast.risk, *m.signals.values()] for m in own])
        for own in moods
    )
    assert np.abs(after - before).mean(0).max() < 0.03
    assert np.mean([first.emotion == second.emotion for first, second in zip(*moods, strict=True)]) > 0.95


def test_a_version_is_a_named_model_on_the_same_encoder(taught):
    folder, verdict, phases = taught
    assert Scorer.load(folder).score("Hello").model == "team-1"
    assert (folder / "encoder").readlink() == (resolve() / "encoder").resolve()
    assert phases == ["encoding", "testing", "training", "checking", "writing"]
    assert json.loads(json.dumps(verdict.to_dict(), allow_nan=False)) == verdict.to_dict()
    names = {check.name for check in verdict.checks}
    assert {"sentiment F1", "emotion F1", "abusive F1", "calibration error", "forecast error"} < names


def test_later_versions_keep_the_origin(taught, tmp_path):
    lineage = Lineage.read(taught[0])
    lineage.write(lineage.previous, "team-2", tmp_path)
    assert (tmp_path / ORIGIN).read_bytes() == (resolve() / WEIGHTS).read_bytes() != (tmp_path / WEIGHTS).read_bytes()
    assert (tmp_path / "encoder").readlink() == (resolve() / "encoder").resolve()


def test_a_convention_outlasts_a_noisy_batch_which_passes(taught, rehearsal):
    new = flipped(ordinary(60, seed=1), 0.1)
    candidate, verdict = rehearsal.attempt(Lineage.read(taught[0]), new, accepted_batch(), ratio=3, seed=0)
    assert verdict.accepted
    convention = [to_example(lesson) for lesson in accepted_batch()[:20]]
    assert agrees(candidate, rehearsal.encoder, convention).mean() >= 0.9


def test_a_batch_with_30_percent_flipped_is_refused(shipped, rehearsal):
    lessons = ordinary(60, seed=1)
    noisy = flipped(lessons, 0.3)
    verdict = rehearsal.attempt(shipped, noisy, [], ratio=3, seed=0)[1]
    assert not verdict.accepted
    assert "look mislabelled" in verdict.reason
    assert np.mean([noisy[place] != lessons[place] for place in verdict.doubted]) > 0.8


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "batch",
    [
        lambda seed: ordinary(40, seed),
        lambda seed: ordinary(500, seed, "multi-messages"),
        lambda seed: ordinary(100, seed, "en-history"),
        accepted_batch,
    ],
    ids=["small", "large", "chats", "convention"],
)
def test_noise_is_told_from_flipping(shipped, rehearsal, batch, seed):
    batches = ([to_example(lesson) for lesson in flipped(batch(seed), share, seed)] for share in (0, 0.1, 0.3))
    passed = [gate.noise_check(doubts(shipped.previous, rehearsal.encoder, examples)).passed for examples in batches]
    assert passed == [True, True, False]


def test_true_corrections_of_mistakes_are_not_taken_for_noise(shipped, rehearsal):
    turns = [example for example in rehearsal.corpus.regression if example.agents[-1] == 0]
    said = last_shares(shipped.previous, rehearsal.encoder, turns).argmax(1)
    truth = np.array([0, 0, 1, 2, 2])[[example.targets[-1, :5].argmax() for example in turns]]
    mistakes = [example for example, wrong in zip(turns, said != truth, strict=True) if wrong]
    assert len(mistakes) > 100
    assert gate.noise_check(doubts(shipped.previous, rehearsal.encoder, mistakes)).passed


def test_a_candidate_that_slips_is_refused(shipped, rehearsal):
    damaged = Lineage.read(resolve()).previous
    with torch.no_grad():
        damaged.reader.classifier.heads.bias[[1, 7, 14]] += 5  # negative, sad, wants_human
    checks = list(rehearsal.regress(shipped, damaged))
    assert failed(checks) >= {"sentiment F1", "emotion F1", "wants_human F1", "calibration error", "forecast error"}
    assert "abusive F1" not in failed(checks)
    assert "sentiment F1 went from" in gate.reason(checks)


def test_a_convention_excuses_only_a_small_part_of_the_regression_set(rehearsal):
    whole = rehearsal.corpus.regression
    assert 0.9 * len(whole) < len(undisputed(whole, {"cance"})) < len(whole)
    assert len(undisputed(whole, {"cance", "the", "i"})) == len(whole)


def test_small_slips_cannot_add_up():
    origin, previous, candidate = ({"sentiment F1": f1, "calibration error": 91 - f1} for f1 in (90, 87.5, 86.5))
    assert not failed(gate.regression_checks(previous, previous, candidate))
    assert failed(gate.regression_checks(origin, previous, candidate)) == set(origin)


def test_being_worse_on_held_out_corrections_is_refused_unless_by_chance():
    before = np.ones(40, bool)
    assert [gate.held_out_check(before, np.arange(40) >= lost).passed for lost in (0, 2, 6)] == [True, True, False]


def test_whole_conversations_are_held_out():
    lessons = [replace(lesson, conversation=str(place % 12)) for place, lesson in enumerate(ordinary(60))]
    held = held_out(lessons, seed=0)
    assert sum(held) == 15
    assert len(set(zip((lesson.conversation for lesson in lessons), held, strict=True))) == 12


def test_old_samples_are_drawn_anew_and_never_overrule_a_new_label(shipped, rehearsal):
    new, earlier = ordinary(20), ordinary(10, name="en-social")
    overruled = replace(new[0], sentiment=("very_positive",))
    sweep = Sweep.draw(shipped, rehearsal.encoder, rehearsal.corpus, new, [*earlier, overruled], ratio=1, seed=0)
    assert {len(epoch) for epoch in sweep.old} == {20}
    assert len({frozenset(sentences_of(epoch)) for epoch in sweep.old}) == len(sweep.old)
    labelled = {sample.group for epoch in sweep.old for sample in epoch if not np.isnan(sample.targets[-1, -1])}
    assert labelled & {lesson.conversation for lesson in new + earlier} == {lesson.conversation for lesson in earlier}


def test_no_version_has_trained_on_the_regression_set(rehearsal, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT / "models/recipe"), *sys.path])
    side = runpy.run_path(str(ROOT / "models/recipe/splits.py"))["side"]
    assert {side("own", {"scenario": example.group}) for example in rehearsal.corpus.regression} == {"validation"}
    assert {side("own", json.loads(line)) for line in rehearsal.corpus.old} == {"training"}


def test_the_cache_holds_only_the_projects_text_and_survives_damage(taught, rehearsal, cache, tmp_path):
    (kept,) = cache.iterdir()
    tokens = sum(len(rehearsal.encoder.states[sentence]) for sentence in sentences_of(rehearsal.corpus.regression))
    assert len(load_file(kept)["states"]) == tokens

    sentences = sentences_of(map(parse, rehearsal.corpus.old[:3]))
    encode_cached(rehearsal.encoder, "hash", sentences, tmp_path)
    (small,) = tmp_path.iterdir()
    whole = small.read_bytes()
    small.write_bytes(whole[:100])
    encode_cached(rehearsal.encoder, "hash", sentences, tmp_path)
    assert small.read_bytes() == whole


def test_a_lesson_keeps_its_recent_history():
    turns = (Turn("agent", "Hello"), Turn("agent", "Sorry", "moodline"), Turn("customer", "Fine")) * 100
    example = to_example(Lesson("long", turns, NEUTRAL))
    assert example.sentences[-2:] == [["hello"], ["fine"]]
    assert example.labelled.tolist() == [HISTORY_TURNS - 1]


@pytest.mark.parametrize(
    ("lessons", "message"),
    [
        (ordinary(MIN_LESSONS - 1), "at least 20 new corrections, and has 19"),
        ([replace(lesson, conversation="one") for lesson in ordinary(30)], "come from one conversation"),
    ],
)
def test_too_few_corrections_get_a_plain_message(tmp_path, lessons, message):
    with pytest.raises(MoodlineError, match=message):
        rehearse(resolve(), tmp_path / "version", "version", lessons, [])
    assert not list(tmp_path.iterdir())


def test_an_existing_model_is_never_overwritten(taught):
    with pytest.raises(MoodlineError, match="already exists"):
        rehearse(taught[0], taught[0], "again", ordinary(20), [])


@pytest.mark.parametrize(("speaker", "sentiment"), [("agent", NEGATIVE), ("customer", ()), ("customer", ("sad",))])
def test_a_lesson_labels_a_customers_turn_with_levels(speaker, sentiment):
    with pytest.raises(MoodlineError, match="A correction"):
        Lesson("a", (Turn(speaker, "Hello"),), sentiment)
