"""These packages implement the ports of `chorus.ports`. Each is imported only when it is used."""
