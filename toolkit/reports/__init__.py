"""The HTML report, and results as they show themselves in a notebook."""
