"""The ports say what operations need from the outside world. `chorus_adapters` provides it."""
