"""Making an alert's brief. `triage.py` holds the whole path."""
