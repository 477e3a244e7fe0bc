"""The sandbox. `files` builds its Landlock rules, `calls` its seccomp filter, and `launcher` applies both."""
