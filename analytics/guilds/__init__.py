"""Questions about named guilds and players. Every row carries its evidence in plain words."""
