"""Code repositories, and the events that a client sends from them."""

import contextlib
import json
import time

from chorus import hooks
from chorus.hooks.protocol import Event
from tests.team import Member, git

BILLING = "https://git.example.com/acme/billing.git"


def repository(folder, url=BILLING):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "remote", "add", "origin", url)
    return folder


def within(folder, member):
    """The member, at work in a folder."""
    return Member.at(member.root, member.name, workdir=folder)


def linked(member, folder, title="Billing", url=BILLING):
    """Make a project and a repository that is tied to it, and return the member at work there."""
    member.capture("project", title, f"{title} is under way.")
    there = within(repository(folder, url), member)
    there.link(title)
    return there


def added(name, member, folder=None, client="claude-code", **payload):
    """What a hook adds for the agent, asked in this process."""
    payload = {"session_id": "s", "cwd": str(folder or member.root.parent), **payload}
    settings = {"vault": member.root, "member": member.name}
    with contextlib.chdir("."):  # A hook goes to the event's folder.
        return hooks.answer(Event(name, client, payload), settings).context


def as_input(**payload):
    return json.dumps({"session_id": "s", **payload}).encode()


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
