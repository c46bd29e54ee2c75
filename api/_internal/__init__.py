"""What the calls share: reading a world, building its graph and running work side by side."""
