"""Tasks as people write them in Obsidian: whom each is for, when it is due, and changing one."""
