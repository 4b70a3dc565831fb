import pytest

from ml.manifest import read_manifest
from tests.ml.paper.synthetic_corpus import write_corpus, write_options


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("tiny"), train=33, dev=12, test=8)


@pytest.fixture(scope="session")
def rows(manifest):
    return read_manifest(manifest)


@pytest.fixture(scope="session")
def options(manifest):
    return write_options(manifest.parent, epochs=2)
