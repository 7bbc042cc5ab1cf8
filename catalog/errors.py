class Unreadable(Exception):
    """A file cannot be used. The message gives the cause, in words for the person who brought it."""
