"""What comes from beyond the gauge: guidance, climate indices and station positions."""
