"""Read the files that a team already has, in the formats that `import` knows."""
