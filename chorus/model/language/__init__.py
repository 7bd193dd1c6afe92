"""Words as people write them in any language: folding, spelling, and the few lists that help."""
