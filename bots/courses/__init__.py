"""A teacher's contest: its settings, roster, grades and checks against cheating."""
