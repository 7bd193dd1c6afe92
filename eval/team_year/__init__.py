"""A team's year on real decision records, and the questions that it asks at the end."""
