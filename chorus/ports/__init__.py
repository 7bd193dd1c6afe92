"""Define the ports: the interfaces through which operations reach files, git and the index.

`chorus_adapters` implements them, and `chorus.wiring` chooses which adapters to use. Calls go
the other way through `VaultRules`, `Places` and `Progress`, with which adapters call back.
"""
