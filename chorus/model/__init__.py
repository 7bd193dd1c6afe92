"""Pure functions over the text of notes. Nothing here touches a disk, a clock or a network."""
