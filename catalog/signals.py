from django.dispatch import Signal

# Sent with `ids`, inside the writer's transaction, after items were added, edited or deleted,
# or their keywords, collections, sources or stills were.
items_changed = Signal()

# Sent once something new that still has to be described has been committed.
work_added = Signal()
