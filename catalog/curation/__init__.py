"""What librarians do to items. The admin, the API and the shell all call these functions."""
