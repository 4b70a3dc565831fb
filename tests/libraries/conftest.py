import contextlib

import pytest

from tests.libraries.fakes import TOKEN, FakeDirectory, FakeEmby, FakeJellyfin, FakePlex
from tests.libraries.helpers import KeywordModel, run_library

SERVER_CLASSES = {"jellyfin": FakeJellyfin, "emby": FakeEmby, "plex": FakePlex}


@pytest.fixture
def model(monkeypatch):
    model = KeywordModel()
    monkeypatch.setattr("ratings.libraries.assessor.load_cached_model", lambda *_: model)
    monkeypatch.setattr("ratings.libraries.pending.load_active_model", lambda: model)
    return model


@pytest.fixture
def connect(db, model, monkeypatch, tmp_path):
    """Return a function that adds a stand-in of the given type as the library "home"."""
    monkeypatch.setenv("MATINEE_LIBRARY_TOKEN", TOKEN)
    with contextlib.ExitStack() as stack:

        def connect_library(library_type):
            if library_type == "directory":
                fake = FakeDirectory(tmp_path / "media")
            else:
                fake = stack.enter_context(SERVER_CLASSES[library_type]())
            run_library("add", "home", *fake.arguments)
            return fake

        yield connect_library


@pytest.fixture(params=["directory", *SERVER_CLASSES])
def media(request, connect):
    return connect(request.param)


@pytest.fixture(params=SERVER_CLASSES)
def server(request, connect):
    return connect(request.param)


@pytest.fixture
def directory(connect):
    return connect("directory")


@pytest.fixture
def jellyfin(connect):
    return connect("jellyfin")
