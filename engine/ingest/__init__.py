"""From rows to the graph."""
