class LaunchError(Exception):
    """The service cannot start. The message says why, and what to do."""
