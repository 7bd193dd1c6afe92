"""A vault as plain files in a folder."""
