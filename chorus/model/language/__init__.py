"""Split text in any language into words for search, with stop words and typo correction."""
