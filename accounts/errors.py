class Refused(Exception):
    """An action was refused, and nothing changed. The message names the cause, for the person who asked."""
