"""Schema text to syntax trees."""
