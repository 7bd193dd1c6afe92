"""A note's frontmatter: reading it, the types of its values, and changing one value."""
