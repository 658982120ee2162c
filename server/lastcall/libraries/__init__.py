"""What libraries say of themselves, read from module summaries. Knows neither the disk nor the rules."""
