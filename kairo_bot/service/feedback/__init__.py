"""What people say about a brief."""
