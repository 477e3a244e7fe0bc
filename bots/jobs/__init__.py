"""The jobs that run bots: trials, blocks of games and fingerprints."""
