"""The live sources that a brief is checked against: changes, vendors, the catalogue, runbooks and probes."""
