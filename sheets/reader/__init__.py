"""From the bytes of a spreadsheet to players and scored games. No Django here."""
