class Failed(Exception):
    """An action or a check failed. The text says how, to the instance's owner."""
