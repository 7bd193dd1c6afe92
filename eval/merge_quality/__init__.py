"""How well notes merge when both sides change their structure."""
