"""Serializes the shipped model's parts to one safetensors file, and loads them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ml.rater.certificates import CertificateVocabulary
from ml.rater.episodes import EpisodeHead
from ml.rater.features import Vocabulary
from ml.rater.metadata import MetadataRater
from ml.rater.metadata_network import MetadataNetwork
from ml.rater.network import RaterNetwork, TermScorer
from ml.rater.serving import Rater
from ml.storage import WEIGHTS_FILE, ModelInfo

type Tensors = dict[str, Tensor]


def serialize_weights(rater: Rater) -> bytes:
    tensors = _pack_vocabulary(rater.vocabulary, "") | rater.network.state_dict()
    if metadata := rater.metadata:
        tensors |= _pack_vocabulary(metadata.vocabulary, "plot_")
        tensors["certificate_keys"] = _pack_strings(metadata.certificates.keys)
        tensors |= metadata.scorer.state_dict(prefix="plot_scorer.")
        tensors |= metadata.network.state_dict(prefix="metadata.")
    if rater.episodes:
        tensors |= rater.episodes.state_dict(prefix="episodes.")
    return save(tensors)


def load_rater(directory: Path, info: ModelInfo) -> Rater:
    tensors = load_file(directory / WEIGHTS_FILE)
    vocabulary = _unpack_vocabulary(tensors, "")
    metadata = episodes = None
    if "certificate_keys" in tensors:
        certificates = CertificateVocabulary(_unpack_strings(tensors.pop("certificate_keys")))
        term_count, weight_count = tensors["plot_scorer.weight"].shape
        network = MetadataNetwork(len(tensors["metadata.plot_mean"]), certificates)
        metadata = MetadataRater(
            _unpack_vocabulary(tensors, "plot_"),
            certificates,
            _load_module(TermScorer(term_count, weight_count + 1), tensors, "plot_scorer."),
            _load_module(network, tensors, "metadata."),
        )
    if "episodes.weight" in tensors:
        episodes = EpisodeHead(info.config["scores"])
        _load_module(episodes, tensors, "episodes.")
    dialogue = _load_module(RaterNetwork(len(vocabulary), info.config["scores"]), tensors, "")
    return Rater(info, vocabulary, dialogue, metadata, episodes)


def _load_module[Module: nn.Module](module: Module, tensors: Tensors, prefix: str) -> Module:
    """Move the tensors whose names start with `prefix` from `tensors` into `module`."""
    names = [name for name in tensors if name.startswith(prefix)]
    module.load_state_dict({name.removeprefix(prefix): tensors.pop(name) for name in names})
    return module.requires_grad_(False)


def _pack_vocabulary(vocabulary: Vocabulary, prefix: str) -> Tensors:
    return {
        f"{prefix}words": _pack_strings(vocabulary.words),
        f"{prefix}groups": torch.tensor(vocabulary.groups),
        f"{prefix}pairs": torch.tensor(vocabulary.pairs),
    }


def _unpack_vocabulary(tensors: Tensors, prefix: str) -> Vocabulary:
    words, groups, pairs = (tensors.pop(prefix + name) for name in ("words", "groups", "pairs"))
    return Vocabulary(_unpack_strings(words), groups.numpy(), pairs.numpy())


def _pack_strings(strings: Sequence[str]) -> Tensor:
    return torch.tensor(np.frombuffer(" ".join(strings).encode(), np.uint8))


def _unpack_strings(tensor: Tensor) -> list[str]:
    return tensor.numpy().tobytes().decode().split(" ")
