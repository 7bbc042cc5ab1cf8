"""The crawler's pages in the admin."""

from crawler.admin import history, sources

__all__ = ["history", "sources"]
