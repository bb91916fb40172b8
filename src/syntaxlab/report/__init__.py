"""Tables, figures, claims and the HTML page. Reads tables, never models."""
