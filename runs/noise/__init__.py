"""Results that vary: which tests they are, and whether the judge or the bot is behind it."""
