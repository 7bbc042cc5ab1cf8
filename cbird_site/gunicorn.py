"""The web server's settings."""

from cbird_site.settings import CBIRD_WORKERS

wsgi_app = "cbird_site.wsgi"
preload_app = True
workers = min(CBIRD_WORKERS, 8)
threads = 4
timeout = 120
graceful_timeout = 2
loglevel = "warning"
control_socket_disable = True
# A search lives in its URL, and painted grids outgrow the largest limit that gunicorn offers (8,190 bytes).
limit_request_line = 0
