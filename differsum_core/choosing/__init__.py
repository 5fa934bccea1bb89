"""From scores to chosen sentences, and from those to results."""
