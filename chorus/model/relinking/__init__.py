"""Keeps links working when notes move or their headings change."""
