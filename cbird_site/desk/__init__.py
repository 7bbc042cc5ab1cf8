"""The parts of the librarian's desk that span the apps."""
