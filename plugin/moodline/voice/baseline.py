"""The tone classifiers of "Emotion Analysis of Telephone Complaints from Customer Based on Affective Computing"."""

import numpy as np
import soxr
from scipy.fft import dct
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from transformers.audio_utils import mel_filter_bank

from moodline.voice.audio import RATE, Samples
from moodline.voice.telephone import LINE_RATE

FRAME, SHIFT, COEFFICIENTS = 240, 80, 12
_EMPHASIS, _POINTS, _BANDS, _FLOOR = 0.97, 256, 24, 1e-10


def frame_features(speech: Samples) -> Samples:
    """[frames, 13]: pre-emphasis, framing and a Hamming window, then 12 MFCCs and the log of the short-time energy."""
    line = soxr.resample(speech, RATE, LINE_RATE)
    emphasised = np.append(line[0], line[1:] - _EMPHASIS * line[:-1])
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, FRAME)[::SHIFT] * np.hamming(FRAME)
    filters = mel_filter_bank(_POINTS // 2 + 1, _BANDS, 0, LINE_RATE / 2, LINE_RATE)
    cepstra = dct(np.log(np.abs(np.fft.rfft(frames, _POINTS)) ** 2 @ filters + _FLOOR), norm="ortho")
    return np.column_stack([cepstra[:, 1 : COEFFICIENTS + 1], np.log(np.square(frames).sum(1) + _FLOOR)])


def clip_features(speech: Samples, *, energy: bool = True) -> Samples:
    """The paper does not say how frames become a clip. These are the statistics that it lists as usual."""
    frames = frame_features(speech)[:, : COEFFICIENTS + energy]
    return np.concatenate([frames.mean(0), frames.std(0), frames.min(0), frames.max(0), np.diff(frames, axis=0).std(0)])


def svm() -> Pipeline:
    return make_pipeline(StandardScaler(), SVC(C=3, kernel="rbf", class_weight="balanced"))


def neural_network() -> Pipeline:
    """The paper's back-propagation network, with one hidden layer."""
    return make_pipeline(StandardScaler(), MLPClassifier((64,), alpha=1, max_iter=1000, random_state=0))
