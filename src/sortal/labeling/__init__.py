"""From a knowledge base and raw text to records with candidate types."""
