"""Many members write, sync and get killed; then every acknowledged line is looked for."""
