"""The web server's settings."""

from cbird_site.settings import CBIRD_WORKERS

wsgi_app = "cbird_site.wsgi"
preload_app = True
workers = min(CBIRD_WORKERS, 8)
# More than search.admission.MOST_ADMITTED, so that costly searches that wait leave threads for cheap ones.
threads = 48
timeout = 120
graceful_timeout = 2
loglevel = "warning"
control_socket_disable = True
# A search lives in its URL, so this is the largest limit that gunicorn offers.
limit_request_line = 8190
