"""What recall reads in a question and in a note, and how it ranks what it finds."""
