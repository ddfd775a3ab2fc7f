"""How each kind of Global Agent is edited, and the rules for drafts and publishing."""
