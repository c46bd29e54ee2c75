"""One declaration for each analysis."""
