"""`turnproof run --server`: a run on another studio, through its API."""
