"""What tells a finding from chance: significance tests, and shuffles on which nothing is true."""
