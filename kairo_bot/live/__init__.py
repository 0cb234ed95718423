"""What is true now, which a brief is checked against: changes, vendors, the catalogue, runbooks and probes."""
