"""What belongs to English."""
