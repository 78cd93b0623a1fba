"""`python -m rulerec` is the `rulerec` command."""

from rulerec.cli import main

if __name__ == "__main__":
    main()
