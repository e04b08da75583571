from typing import Literal

from muster.cli.app import build_app


def command(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print a script with which your shell completes Muster's commands and options.

    ```
    muster completion bash > ~/.local/share/bash-completion/completions/muster
    muster completion zsh > ~/.zfunc/_muster
    muster completion fish > ~/.config/fish/completions/muster.fish
    ```
    """
    print(build_app().generate_completion(shell=shell))
