"""How far a judge or a script agrees with people, and what an edit to it would change."""
