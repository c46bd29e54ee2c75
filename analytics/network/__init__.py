"""A period of a world as layers of ties: what every analysis starts from."""
