"""The card table: a replay of a bots' hand, and a visitor's game against a house bot."""
