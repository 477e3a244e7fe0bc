"""The walls around a bot: `files` (Landlock) and `calls` (seccomp) plan them, `launcher` raises them."""
