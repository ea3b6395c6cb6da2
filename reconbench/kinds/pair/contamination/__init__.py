"""What only pair tasks are searched by: one payment, and the fields that describe it."""
