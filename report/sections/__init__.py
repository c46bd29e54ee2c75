"""The report's sections. Each module turns result tables into a `Section` and its findings."""
