"""What belongs to Chinese."""
