"""The explorer: a site on this machine that only reads."""
