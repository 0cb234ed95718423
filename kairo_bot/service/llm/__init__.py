"""What the optional LLM does: investigations, and picking quotations."""
