import io
import json
import subprocess
import zipfile

import pytest
from django.core.management import call_command

from ratings.web.extension_zips import BROWSERS, build_zip


def open_zip(browser):
    archive = zipfile.ZipFile(io.BytesIO(build_zip(browser)))
    return archive, json.loads(archive.read("manifest.json"))


def test_the_command_writes_a_zip_for_each_browser(tmp_path):
    call_command("build_extension", out=tmp_path / "dist")
    written = {path.name: path.read_bytes() for path in (tmp_path / "dist").iterdir()}
    assert written == {f"matinee-{browser}.zip": build_zip(browser) for browser in BROWSERS}


def test_each_browser_gets_its_own_kind_of_background():
    assert open_zip("chrome")[1]["background"].keys() == {"service_worker", "type"}
    assert open_zip("firefox")[1]["background"].keys() == {"scripts", "type"}


@pytest.mark.parametrize("browser", BROWSERS)
def test_each_zip_contains_the_rule_tables(browser):
    assert {"rules/labels.json", "rules/age-limits.json"} <= {*open_zip(browser)[0].namelist()}


def test_an_unknown_browser_is_rejected():
    with pytest.raises(ValueError, match="chrome, firefox"):
        build_zip("safari")


def test_no_page_is_given_more_than_50_kb_of_script():
    archive, manifest = open_zip("chrome")
    shared = manifest["content_scripts"][0]
    adapters = [
        entry.file_size for entry in archive.filelist if entry.filename.startswith("sites/")
    ]
    shared_size = sum(archive.getinfo(name).file_size for name in shared["js"] + shared["css"])
    assert shared_size + max(adapters) < 50_000


def test_content_scripts_still_parse_without_their_comments():
    archive, _ = open_zip("chrome")
    names = [
        name for name in archive.namelist() if name.startswith(("badge/", "content/", "sites/"))
    ]
    source = b"\n".join(archive.read(name) for name in names if name.endswith(".js"))
    subprocess.run(["node", "--check", "-"], input=source, check=True)


def test_firefox_is_told_that_searches_leave_the_browser():
    gecko = open_zip("firefox")[1]["browser_specific_settings"]["gecko"]
    assert "searchTerms" in gecko["data_collection_permissions"]["required"]


def test_the_shared_scripts_run_wherever_an_adapter_does():
    shared, *adapters = open_zip("chrome")[1]["content_scripts"]
    assert shared["matches"] == [match for adapter in adapters for match in adapter["matches"]]
