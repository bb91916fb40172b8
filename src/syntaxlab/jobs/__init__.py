"""What each rule runs: `python -m syntaxlab.jobs PLAN JOB`."""
