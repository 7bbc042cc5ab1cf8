"""`python -m crawler.fetching PIPE PARENT`"""

import gc
import sys
from multiprocessing.connection import Connection

from catalog.garbage import lasting

with lasting():
    from crawler.fetching.spider import run

# Each request makes hundreds of short-lived objects, so the usual 700 would have it collect all the time.
# Older objects are looked at sooner than usual, because responses lie in cycles, with their bodies.
gc.set_threshold(5_000, 0, 0)
run(Connection(int(sys.argv[1])), int(sys.argv[2]))
