"""What a bot uses and a suite leaves unchecked."""
