"""One module for each subcommand of `sepkit`, each with a click command called `command`."""
