"""Import submodules and compile patterns on first use, which keeps the start of a command fast.

It is at the top of the package because any part may use it, the model included.
"""

import importlib
import re
from collections.abc import Callable
from types import ModuleType
from typing import AnyStr, cast


def submodules(package: str) -> Callable[[str], ModuleType]:
    """Return a `__getattr__` for the package, which imports the submodule that is asked for."""

    def load(name: str) -> ModuleType:
        try:
            return importlib.import_module(f"{package}.{name}")
        except ModuleNotFoundError as error:
            if error.name != f"{package}.{name}":
                raise
            raise AttributeError(name) from None

    return load


def pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, but it compiles when one of the pattern's methods is first used.

    A call uses few of the patterns in the modules that it imports, and compiling them all took a
    tenth of a cold recall. Use the methods: `re.sub(PATTERN, ...)` does not take the stand-in.
    """
    return cast("re.Pattern[AnyStr]", _Uncompiled(source, flags))


class _Uncompiled:
    """This stands in for a compiled pattern, and compiles it when an attribute is asked for."""

    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern = source
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # From now on, Python finds it without coming here.
        return value
