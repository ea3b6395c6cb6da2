"""What generators and writers draw from: random streams, currencies, calendars, names and banks."""
