"""Find passwords, keys and tokens in text, so that they are never shared."""
