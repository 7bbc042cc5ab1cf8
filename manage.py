#!/usr/bin/env python
from cbird_site.cli import main

if __name__ == "__main__":
    main()
