"""What a web process's fork server loads once, so that each upload finds it ready. See `catalog.processes`."""

from cbird_site.cli import set_up

set_up()

import catalog.ingest.door  # noqa: E402, F401
