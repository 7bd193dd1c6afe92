"""What operations need from the outside world. `chorus_adapters` provides it."""
