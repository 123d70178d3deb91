"""`python -m hyeto`."""

from hyeto.cli import main

if __name__ == "__main__":
    main()
