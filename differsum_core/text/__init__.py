"""Documents, and their blocks, sentences and words."""
