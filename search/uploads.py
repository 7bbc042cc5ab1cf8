"""Examples that visitors bring."""

import secrets
import threading
from typing import IO

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework import serializers

from catalog.errors import Unreadable
from catalog.images.decoding import Pixels, decode, open_image
from catalog.images.names import delete_renditions
from catalog.images.renditions import store_renditions
from search.models import Upload

# Of decoded pixels: a JPEG is decoded reduced, so any camera's fits.
EXAMPLE_PIXELS = 64_000_000
# One may take half a gigabyte, and a web process has dozens of threads.
_decoding = threading.BoundedSemaphore(2)


def check_example_size(size: int) -> None:
    if size > settings.CBIRD_EXAMPLE_BYTES:
        raise serializers.ValidationError(
            _("The picture is over %d MB.") % (settings.CBIRD_EXAMPLE_BYTES // 2**20)
        )


def decode_example(file: IO[bytes]) -> Pixels:
    try:
        with _decoding, open_image(file) as image:
            return decode(image, EXAMPLE_PIXELS)
    except Unreadable as error:
        raise serializers.ValidationError(_("The picture cannot be used: %s.") % error) from error


def keep_upload(pixels: Pixels) -> Upload:
    # The row comes first, so that no file can outlive the knowledge of it.
    upload = Upload.objects.create(token=secrets.token_hex(16), width=pixels.width, height=pixels.height)
    store_renditions(upload.token, pixels)
    return upload


def delete_expired_uploads() -> None:
    for upload in Upload.objects.expired():
        delete_renditions(upload.token)
        upload.delete()
