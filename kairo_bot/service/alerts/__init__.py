"""Taking alerts in, following them until they end, and the talk under them."""
