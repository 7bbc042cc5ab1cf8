from django.dispatch import Signal

# Sent with `ids`, inside the writer's transaction, after items were added, edited or deleted,
# or their keywords, collections, sources or stills were.
items_changed = Signal()
