"""Tables, figures and the HTML report. This package reads tables, and never a model."""
