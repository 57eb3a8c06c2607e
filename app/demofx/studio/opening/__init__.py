"""From what a user names, and the options given, to a show that is known to run."""
