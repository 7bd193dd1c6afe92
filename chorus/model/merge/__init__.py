"""The three-way merge of what two members wrote. It is pure: text in, text out."""
