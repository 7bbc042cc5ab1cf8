import numpy as np
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from catalog.processes import use_fork_server
from features.vision.histograms import l1_between_all
from search.clauses import CLAUSES, clause_class

application = get_wsgi_application()
use_fork_server("cbird_site.readers")

# Loaded before the server forks, so that its processes share them and no visitor waits for an import.
get_resolver().check()
for name in CLAUSES:
    clause_class(name)
l1_between_all(np.zeros((1, 1), np.uint8))  # the first kernel of any kind starts Numba
