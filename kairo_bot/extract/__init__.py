"""Find the facts of an incident in what people wrote about it, by quoting them."""
