"""`python -m sepkit` is the `sepkit` command."""

from sepkit.cli import main

if __name__ == "__main__":
    main(prog_name="sepkit")
