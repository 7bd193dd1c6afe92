#!/bin/sh
# Run chorus_launcher.py with the Python that this machine has. On Windows this runs in Git Bash.
launcher="${0%.sh}.py"

if [ -n "${CHORUS_PYTHON:-}" ]; then
    exec "$CHORUS_PYTHON" "$launcher" "$@"
fi

for name in python3 python py; do
    program=$(command -v "$name") || continue
    case $program in
        # Windows has a stand-in under these names, which only points to its Store.
        /*/WindowsApps/*) "$program" -I -c "" </dev/null >/dev/null 2>&1 || continue ;;
        /*) ;;
        *) continue ;; # It lies in the current folder, which may be a stranger's.
    esac
    if [ "$name" != python3 ]; then
        # A client starts the MCP server without a shell, so it can try only one name.
        export CHORUS_PLUGIN_PROBLEM="CHORUS's tools cannot start, because there is no python3. Set \
the environment variable CHORUS_PYTHON to $name, and restart. Its hooks and commands work meanwhile."
    fi
    # shellcheck disable=SC2093
    exec "$program" "$launcher" "$@"
done

missing="CHORUS cannot start yet. It needs Python 3.11 or newer, and found none. Install one."
case "${1:-} ${2:-}" in
    "hook SessionStart") printf '{"systemMessage": "%s"}\n' "$missing" ;;
    "hook "*) ;;
    *) echo "$missing" >&2 && exit 2 ;;
esac
