"""What the connectors for fixed protocols share."""
