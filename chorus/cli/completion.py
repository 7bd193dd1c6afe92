"""Generate shell completion scripts. They list every command, so a Tab starts no Python."""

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
    """Yield each command or start of one, with the words that can follow it. Longest come first."""
    for name, command in commands.items():
        names = (argument.name for argument in (*command.arguments, *COMMON))
        yield name, [flag for flag in names if flag.startswith("-")]
    families = [name.split() for name in commands if " " in name]
    for family in dict.fromkeys(first for first, _ in families):
        yield family, [second for first, second in families if first == family]
    yield "", list(dict.fromkeys(name.split()[0] for name in commands))
