"""Records to and from spreadsheets."""
