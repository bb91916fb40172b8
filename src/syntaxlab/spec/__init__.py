"""The base classes by which a source, task, model, measure, table or figure declares itself."""
