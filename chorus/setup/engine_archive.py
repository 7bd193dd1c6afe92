"""Pack the running copy of CHORUS and its dependencies into a zip, for `chorus build`.

That zip is the plugin's "engine": Python can import it once it is unpacked, with no installer.
`build.py` puts it into the plugin. `bundle.py` takes only CHORUS's own files and the list of its
requirements from here.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path

from chorus.config.install_source import DISTRIBUTION
from chorus.errors import ConfigError

_PACKAGES = ("chorus", "chorus_adapters", "chorus_routing", "chorus_scaffold")
# The MCP SDK is left out. It needs compiled code, so the plugin installs it on each machine.
_SERVER = "mcp"
_NOT_PORTABLE = (".pyc", ".so", ".pyd", ".dylib")
_OF_THIS_INSTALL = ("RECORD", "direct_url.json")  # pip's records of how it installed a package here


def engine_archive() -> bytes:
    """Return a zip of CHORUS and its pure-Python dependencies."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        files = dict([*own_files(), *_dependency_files()])
        for name, data in files.items():
            # A bare `ZipInfo` has a fixed date, so equal engines are equal archives. The plugin
            # then unpacks them only once.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def server_requirement() -> str:
    """Return the pip requirement for the MCP SDK, which the archive leaves out."""
    return next(text for name, text in _requirements(DISTRIBUTION) if name == _SERVER)


def all_requirements() -> list[str]:
    """Return the pip requirements of CHORUS."""
    return [text for _, text in _requirements(DISTRIBUTION)]


def source_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each file below a folder, except compiled ones."""
    for file in sorted(folder.rglob("*")):
        if file.is_file() and file.suffix not in _NOT_PORTABLE:
            yield file.relative_to(folder).as_posix(), file.read_bytes()


def own_files() -> Iterator[tuple[str, bytes]]:
    """Yield the files of CHORUS's own packages."""
    for package in _PACKAGES:
        folder = Path(import_module(package).__path__[0])
        yield from ((f"{package}/{name}", data) for name, data in source_files(folder))


def _dependency_files() -> Iterator[tuple[str, bytes]]:
    """Yield the files of all dependencies, with the metadata that holds their licences."""
    names = [name for name, _ in _requirements(DISTRIBUTION) if name != _SERVER]
    for name in names:
        # The list grows during the loop, which so reaches the indirect dependencies too.
        names += [needed for needed, _ in _requirements(name) if needed not in names]
        yield from _portable_files(name)


def _portable_files(distribution: str) -> Iterator[tuple[str, bytes]]:
    """Yield the files of an installed distribution that are of use on another machine."""
    for file in metadata.files(distribution) or ():
        is_for_this_machine = file.suffix in _NOT_PORTABLE or file.name in _OF_THIS_INSTALL
        is_outside_site_packages = ".." in file.parts  # such as a script in `bin/`
        if not is_for_this_machine and not is_outside_site_packages:
            yield file.as_posix(), file.read_binary()


def _requirements(distribution: str) -> Iterator[tuple[str, str]]:
    """Yield the name and the whole text of each requirement that holds on every system."""
    try:
        requirements = metadata.requires(distribution) or ()
    except metadata.PackageNotFoundError:
        raise ConfigError(
            "A build needs an installed CHORUS, not a plugin's copy. Install it with pip."
        ) from None
    for text in requirements:
        if ";" not in text:
            yield re.split(r"[^\w.-]", text)[0].lower(), text
