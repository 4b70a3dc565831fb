import json
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import requests

from ml.samples import STRONG
from tests.servers import ROOT, Server

pytestmark = pytest.mark.slow


def build_wheel(directory):
    # Builds the sdist first, so that it is tested too.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", directory, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    return next(directory.glob("*.whl"))


def get_git_url(directory):
    return f"git+{ROOT.as_uri()}"


def install_in_venv(source, directory):
    """Install `source` in a new venv that reuses this one's packages, but not the checkout."""
    venv.create(directory)
    [packages] = directory.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    pip = [directory / "bin/python", "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run(
        [*pip, "--ignore-installed", source], check=True, capture_output=True, cwd=directory
    )
    return directory / "bin"


@pytest.mark.parametrize("source", [build_wheel, get_git_url])
def test_rate_and_serve_work_outside_the_checkout(source, tmp_path):
    server = Server(
        tmp_path / "home", bin_directory=install_in_venv(source(tmp_path), tmp_path / "venv")
    )
    module_path = server.run_python("import ml; print(ml.__file__)")
    assert Path(module_path).is_relative_to(tmp_path)
    assert json.loads(server.run("rate", STRONG.path, "--json").stdout)["rating"] == "R"
    with server.running():
        for path in ("/", "/demo/", "/static/matinee/base.css", "/static/extension/manifest.json"):
            assert requests.get(server.url + path).status_code == 200, path
        response = requests.post(
            f"{server.url}/api/v1/rate", files={"file": STRONG.path.read_bytes()}
        )
        assert response.json()["rating"] == "R"
