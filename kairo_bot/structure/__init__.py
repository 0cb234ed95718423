"""An alert is a rule on a target. This reads the two from any text, and compares them. Nothing here does I/O."""
