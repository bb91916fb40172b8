"""The parts of the report. Each prepares what a template in `report/templates/` shows."""
