"""What a worker or a `turnproof run` command does with the engine and the database."""
