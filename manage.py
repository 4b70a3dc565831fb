#!/usr/bin/env python
from mpaa_site.cli import manage

if __name__ == "__main__":
    manage()
