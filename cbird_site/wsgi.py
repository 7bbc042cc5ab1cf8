from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from search.clauses import CLAUSES, clause_class

application = get_wsgi_application()

# Loaded before the server forks, so that its processes share them and no visitor waits for an import.
get_resolver().check()
for name in CLAUSES:
    clause_class(name)
