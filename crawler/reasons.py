"""Everything that can become of a URL, in the words that a run's history uses."""

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Outcome(TextChoices):
    READ = "read", _("pages read")
    ADDED = "added", _("added")
    UNCHANGED = "unchanged", _("unchanged")
    SKIPPED = "skipped", _("skipped")
    FAILED = "failed", _("failed")
    GONE = "gone", _("gone")

    @property
    def is_listed(self) -> bool:
        """Whether a run keeps the URLs that came to this, and not only their number."""
        return self not in (Outcome.READ, Outcome.UNCHANGED)


class Reason(TextChoices):
    """Each value starts with its outcome."""

    PARSED = "read.parsed", _("downloaded and read")
    SAME_PAGE = "read.same", _("not modified since the last crawl")

    NEW = "added.new", _("new to the library")
    CHANGED = "added.changed", _("a different file at a known address")

    SAME_FILE = "unchanged.same", _("not modified since the last crawl")
    HELD = "unchanged.held", _("already in the library")

    ICON = "skipped.icon", _("an icon, logo, spacer or tracking pixel")
    PREVIEW = "skipped.preview", _("a smaller version of another picture")
    DELETED = "skipped.deleted", _("a librarian took it down or deleted it")
    ROBOTS = "skipped.robots", _("robots.txt forbids it")
    NOINDEX = "skipped.noindex", _("the site asks that it not be indexed")
    PRIVATE = "skipped.private", _("a private, loopback or link-local address")
    OUT_OF_SCOPE = "skipped.scope", _("redirected out of scope")
    WRONG_TYPE = "skipped.type", _("not a page, picture or video")
    TOO_LARGE = "skipped.large", _("too large")
    OVER_BUDGET = "skipped.budget", _("the download budget is spent")

    NOT_FOUND = "failed.missing", _("not found")
    HTTP_ERROR = "failed.http", _("the server answered with an error")
    NO_ROBOTS = "failed.robots", _("robots.txt could not be read, so nothing may be fetched")
    COME_BACK_LATER = "failed.later", _("the server asks for a longer wait than a crawl can give")
    REDIRECT = "failed.redirect", _("a redirect that leads nowhere")
    TIMEOUT = "failed.timeout", _("the server stalled")
    CONNECTION = "failed.connection", _("the connection failed")
    CERTIFICATE = "failed.certificate", _("a secure connection could not be verified")
    UNREADABLE = "failed.unreadable", _("the file could not be read")

    REMOVED = "gone.removed", _("the file is no longer on the server")
    UNLISTED = "gone.unlisted", _("no crawled page shows it any more")

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.value.partition(".")[0])
