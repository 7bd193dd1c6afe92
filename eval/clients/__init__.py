"""Real agent clients, set up as the README says and driven by a scripted model."""
