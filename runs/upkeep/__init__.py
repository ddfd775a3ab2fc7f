"""Looking after a studio: backups, the encryption key, pruning, and the pages that show its state."""
