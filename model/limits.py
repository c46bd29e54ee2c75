"""Stated limits, set above what real games bring, so that a mistake fails fast."""

FIELD_LENGTH = 1_000
"""Characters in one id, name or other field that is kept."""

LINE_LENGTH = 10_000_000
"""Characters on one line of a text file."""

COLUMNS = 20_000
"""Columns in one table: more than a spreadsheet has."""

NESTING = 30
"""Lists and objects within one another."""

DOCUMENT_LENGTH = 250_000_000
"""Characters in a JSON document, which is held in memory whole. JSON Lines has no such limit."""

PAIRED_ROWS = 1_000_000
"""Rows from pairing the items of two lists in one record."""

WORKBOOK_BYTES = 2_000_000_000
"""A workbook's sheets and text, unpacked."""

EMPTY_CELLS = 5_000_000
"""Cells in a sheet or a JSON file, beyond twenty for each filled cell or each byte of JSON."""

INTERACTION_COUNT = 1_000_000_000
"""The count on one row of interactions. Sums of many must fit a 64-bit weight."""

GROUP_SIZE = 1_000
"""Players in one session. Its ties grow with the square of this."""

ZONE_CROWD = 10_000
"""Players in one instanced zone in one sweep."""

SESSION_HOURS = 24
"""Length of one logged session."""

SPELL_DAYS = 7
"""Length of one spell online, and of a stay in a party that a change log gives."""

WINDOWS = 100_000
"""Windows in one detection: hourly steps for eleven years."""

HORIZON_DAYS = 90
"""How far ahead a forecast looks. It reads five times as much history."""

LOAD_BYTES = 400_000_000
"""Compressed rows in one load, which is accepted in a single transaction."""

SIMULATED_PLAYER_DAYS = 50_000_000
"""Players times days in a simulated world."""

PAPER_SKILL_PLAYERS = 20_000
"""Players with skills in the paper's game, where every round compares every pair."""

MAX_ROUNDS = 200
"""Of the guild game, unless --max-rounds says otherwise."""
