"""Video files: opening them safely, their frames as a player shows them, and a rendition for browsers."""
