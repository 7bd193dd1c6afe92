"""CHORUS against real OpenSSH and Gitea servers on loopback."""
