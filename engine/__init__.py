"""What joins the loaders, the graph and the analytics."""
