"""Every command line in the manual and the help is understood, and the manual's scripts run."""

import inspect
import re
import shlex
from pathlib import Path

import pytest

from muster.cli.app import build_app
from tests.host.running import Up, succeeded

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
APP = build_app()


def commands(app=APP, words=()):
    if app.default_command:
        yield " ".join(words), app.default_command
    for name in (name for name in app if not name.startswith("-")):
        yield from commands(app[name], (*words, name))


COMMANDS = dict(commands())


def examples(text):
    """Return the words of each `muster` command in the text's code blocks, up to the shell's first operator."""
    found = []
    for language, block in re.findall(r"```(\w*)\n(.*?)```", text.replace("\\\n", ""), re.DOTALL):
        start = r"^\$ " if language == "console" else r"(?:^|\$\(|^MUSTER_\S+ )"
        for line in re.findall(rf"{start}muster (.*)", block, re.MULTILINE):
            reader, words = shlex.shlex(line, posix=True, punctuation_chars=True), []
            reader.whitespace_split = True
            while (word := reader.get_token()) is not None and not re.fullmatch(r"[();<>|&]+", word):
                words.append(word)
            found.append(words)
    return found


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_s_help_has_examples_that_it_takes(name):
    shown = examples(inspect.getdoc(COMMANDS[name]))
    assert COMMANDS[name] in [APP.parse_args(words, exit_on_error=False)[0] for words in shown]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_s_commands_and_options_exist(page):
    text = page.read_text()
    for words in examples(text):
        APP.parse_args(words, exit_on_error=False)
    # In a sentence, a command may lack its arguments.
    for mention in re.findall(r"`muster (?!is ready)([a-z][^`]*)`", text):
        words = mention.partition(" -- ")[0].split()
        chain, apps, _rest = APP.parse_commands(words)
        assert chain, mention
        for option in re.findall(r" (--[a-z][a-z.-]*)", " ".join(words)):
            assert option == "--help" or option in apps[-1].assemble_argument_collection(), mention


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    up = Up(folder, env={"XDG_DATA_HOME": str(folder / "share")})
    try:
        yield up.start()
    finally:
        up.close()


@pytest.mark.long
@pytest.mark.timeout(300)
@pytest.mark.parametrize("page", ["administration.md", "cli.md", "etcd.md", "slurm.md"])
def test_a_page_s_scripts_run(up, page):
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))
    assert "muster " in script
    succeeded(up.shell(script))
