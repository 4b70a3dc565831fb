"""Encodes other countries' certificates."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

# Labels that name an age share one input per band, so that a rare label borrows from common ones.
AGE_BAND_STARTS = (0, 9, 14, 17)
# If most of a title's labels are in a band or above: the minimum probabilities of exceeding G, PG
# and PG-13. Adult labels on family genres are too rare for the weights to learn this.
MIN_EXCEEDANCES_BY_BAND = ((0, 0, 0), (0, 0, 0), (0.9, 0.3, 0), (0.98, 0.92, 0.3))
_COUNTRY_ALIASES = {"UK": "GB"}


def normalize_certificate(country: str, label: str) -> str:
    """Return a key such as "DE:16", the same for "FSK 16", "fsk-16" and "16+"."""
    country = _COUNTRY_ALIASES.get(country.upper(), country.upper())
    spelling = re.sub(r"[\W_]", "", label).upper()
    return f"{country}:{spelling.removeprefix('FSK')}"


class CertificateVocabulary:
    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = keys
        self._indices = {key: index for index, key in enumerate(keys)}

    def encode_certificates(self, certificates: Iterable[tuple[str, str]]) -> np.ndarray:
        """Return a multi-hot vector over `keys`. Unknown labels are ignored."""
        flags = np.zeros(len(self.keys), np.float32)
        for country, label in certificates:
            if (index := self._indices.get(normalize_certificate(country, label))) is not None:
                flags[index] = 1
        return flags

    def build_age_bands(self) -> np.ndarray:
        """Return [key, band] flags. The row of a label that names no age is all zeros."""
        bands = np.zeros((len(self.keys), len(AGE_BAND_STARTS)), np.float32)
        for index, key in enumerate(self.keys):
            if age := re.search(r"\d\d?", key):
                bands[index, np.searchsorted(AGE_BAND_STARTS, int(age[0]), "right") - 1] = 1
        return bands


def apply_age_floor(
    probabilities: np.ndarray, certificates: np.ndarray, age_bands: np.ndarray
) -> np.ndarray:
    """Apply MIN_EXCEEDANCES_BY_BAND to `probabilities` [title, rating]."""
    counts_at_or_above = (certificates @ age_bands)[:, ::-1].cumsum(1)[:, ::-1]
    is_majority = counts_at_or_above >= certificates.sum(1, keepdims=True).clip(min=1) / 2
    minima = (is_majority[:, :, None] * np.array(MIN_EXCEEDANCES_BY_BAND)).max(1)
    cumulative = np.minimum(probabilities.cumsum(1)[:, :-1], 1 - minima)
    return np.diff(cumulative, prepend=0, append=1).clip(min=0)
