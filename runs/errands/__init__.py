"""Small jobs that someone is waiting for. A view enqueues one and polls; the worker does it ahead of runs."""
