"""Read and change tasks as people write them in Obsidian, with assignees, dates and replies."""
