"""The distribution, installed outside the checkout with only the dependencies that it declares."""

import os
import shutil
import subprocess
import sys

import pytest
import urllib3

from tests.host.running import Up, main_job, succeeded

pytestmark = [pytest.mark.install, pytest.mark.timeout(400)]


def run(*words, cwd):
    return succeeded(subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True))


@pytest.fixture(scope="module")
def repository(tmp_path_factory, pytestconfig):
    """A repository with the checkout's files as they are now, committed or not."""
    root, copy = pytestconfig.rootpath, tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=root).split("\0"):
        if (root / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, copy / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in ["init"], ["add", "."], ["commit", "-m", "Copy the checkout"]:
        run(*git, *words, cwd=copy)
    return copy


def built_wheel(repository, folder):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=repository)
    [wheel] = folder.glob("*.whl")
    return wheel


def git_url(repository, _folder):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_main_job_runs(source, repository, tmp_path):
    programs = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "venv", programs.parent, cwd=tmp_path)
    pinned = ["--constraint", repository / "requirements.lock"]
    run(programs / "pip", "install", "--no-compile", *pinned, source(repository, tmp_path), cwd=tmp_path)
    up = Up(tmp_path, [programs / "muster"], {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""})
    try:
        assert main_job(up.start().muster) == "42\n"
        assert urllib3.request("GET", f"http://127.0.0.1:{up.http_port}/vendor/preact.js").status == 200
        assert up.stop() == 0
    finally:
        up.close()
