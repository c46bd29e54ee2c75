"""From the graph to what analyses work on."""
