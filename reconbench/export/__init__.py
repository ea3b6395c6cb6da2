"""Export a dataset for Hugging Face, for fine-tuning, or for a matching engine."""
