"""What happens to an event at a time: its reminders, its start, its rounds and its no-shows."""
