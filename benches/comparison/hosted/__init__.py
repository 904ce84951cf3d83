"""Scripts that run in the work folder's Python environment, where the query engines are."""
