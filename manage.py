#!/usr/bin/env python
from natmem_site.cli import manage

if __name__ == "__main__":
    manage()
