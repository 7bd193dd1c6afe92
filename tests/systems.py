"""What a test may need of the system, each with the reason that a skip gives."""

import ctypes
import sys

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def skip_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=reason)


def skip_under_wine(reason):
    """For what works on Windows, and not in Wine or with the small git that is built for it."""
    return pytest.mark.skipif(WINE, reason=f"Wine: {reason}")


def windows_only(reason):
    return pytest.mark.skipif(not WINDOWS, reason=reason)


needs_fork = skip_on_windows("needs fork and SIGKILL")
needs_symlinks = skip_on_windows("a symbolic link needs a privilege on Windows")
needs_modes = skip_on_windows("Windows has no file modes")
needs_scripts_on_path = skip_on_windows("puts a shell script in place of a program")
# Git for Windows brings its own sh.
needs_gits_shell = skip_under_wine("its git has no sh for hooks, filters and ssh commands")
needs_git_over_http = skip_under_wine("its git is built without HTTP")
