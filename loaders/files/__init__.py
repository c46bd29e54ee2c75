"""Files, folders and frames to checked cells, for any kind of data.

Every format becomes a `Table` of numbered rows (`formats`), whose header is matched to the fields
of one kind of data (`header`). Its rows are cleaned a batch at a time (`rows`, `times`) and filed
by day (`spool`), so that nothing is handed on before all is checked (`trace`).
"""
