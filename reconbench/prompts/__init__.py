"""What a model is asked, and how its reply is read. docs/prompts.md describes both."""
