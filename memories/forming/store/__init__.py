"""Where forming meets the database. Everything here runs in one space."""
