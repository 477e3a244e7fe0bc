"""Tools for a bot's author: duels in this process, positions to test, and replays."""
