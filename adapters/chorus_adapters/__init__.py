"""The ports of `chorus.ports`, implemented. Each adapter is imported only when it is used."""
