"""Java bots: where the JDK is, what goes on the class path, and compiling inside the sandbox."""
