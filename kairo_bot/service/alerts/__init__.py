"""Taking alerts in, following them until they end, and answering the messages under them."""
