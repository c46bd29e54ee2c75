"""Each module turns result tables into a `Section`, for the report or the explorer."""
