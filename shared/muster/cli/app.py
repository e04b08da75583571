"""Puts the commands together."""

import pkgutil
from importlib import import_module

from cyclopts import App, Group, _convert

import muster
from muster.cli import commands

_HELP = """The control plane for a shared cluster.

```
muster up                                    # start one on this machine
muster book --cpus 1 --for 10m
muster run -- python -c 'print(6 * 7)'
```

`muster COMMAND --help` has examples of each.
"""
# A command that is in none of these is listed under "More".
_TOPICS = {
    "Look around": "status nodes gpus inbox notices usage dashboard demo",
    "Book": "free book bookings booking calendar",
    "Run commands and pipelines": "run shell ps logs attach wait why extend cancel retry graph",
    "Keep services alive": "apply validate instances scale restart remove fresh",
    "Administer": "user node quota plan maintenance audit doctor backup restore",
    "Run the cluster": "up init serve agent health",
}


def build_app(first_word: str = "") -> App:
    """Return the app with the command that this word names, or else with all."""
    # cyclopts would round `--gpus 0.5` to none, and has no public way to say otherwise for every option.
    _convert._converters[int] = lambda whole, text: whole(text)
    more = Group("More", sort_key=len(_TOPICS))
    app = App(name="muster", help=_HELP, version=muster.__version__, group_commands=more)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    groups = {topic: Group(topic, sort_key=place) for place, topic in enumerate(_TOPICS)}
    # Only help, completion and mistakes need them all, and importing one alone keeps it fast.
    for name in [first_word] if first_word in names else names:
        app.command(import_module(f"{commands.__name__}.{name}").command, name=name)
        app[name].group = next((groups[topic] for topic in groups if name in _TOPICS[topic].split()), more)
    return app
