"""Generate shell completion scripts. They list every command, so a Tab starts no Python.

The `completion` command, in `commands/start.py`, prints them.
"""

from collections.abc import Iterator, Mapping

from chorus.cli.command import COMMON, Command

_BASH = """\
_chorus() {
  local words
  case "${COMP_WORDS[*]:1:COMP_CWORD-1} " in
%s
  esac
  [[ $COMP_CWORD -le 2 || ${COMP_WORDS[COMP_CWORD]} == -* ]] || return
  COMPREPLY=($(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _chorus chorus"""
_ZSH = "autoload -U +X compinit bashcompinit && compinit -i && bashcompinit\n"


def script(shell: str, commands: Mapping[str, Command]) -> str:
    """Return the completion script for bash, zsh or fish."""
    if shell == "fish":
        return "\n".join(_fish(commands))
    cases = []
    for typed, words in _choices(commands):
        pattern = f'"{typed} "*' if typed else '" "'
        cases.append(f'    {pattern}) words="{" ".join(words)}" ;;')
    bash = _BASH % "\n".join(cases)
    return _ZSH + bash if shell == "zsh" else bash


def _fish(commands: Mapping[str, Command]) -> Iterator[str]:
    for typed, words in _choices(commands):
        seen = " && ".join(f"__fish_seen_subcommand_from {word}" for word in typed.split())
        yield f"complete -c chorus -n '{seen or '__fish_use_subcommand'}' -a '{' '.join(words)}'"


def _choices(commands: Mapping[str, Command]) -> Iterator[tuple[str, list[str]]]:
    """Yield what may have been typed so far, with the words that can follow it.

    For example, `task add` is followed by its flags, `task` by `add` and `list`, and an empty text
    by every first word. They come in that order, since bash takes the first pattern that matches.
    """
    for name, command in commands.items():
        arguments = (*command.arguments, *COMMON)
        yield name, [argument.name for argument in arguments if argument.name.startswith("-")]
    second_words: dict[str, list[str]] = {}
    for name in commands:
        if " " in name:
            first, second = name.split()
            second_words.setdefault(first, []).append(second)
    yield from second_words.items()
    first_words = [name.split()[0] for name in commands]
    yield "", list(dict.fromkeys(first_words))
