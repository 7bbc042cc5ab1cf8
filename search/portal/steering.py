"""The links under a result of `similar` that ask for more like it, or fewer."""

from html import escape

from django.utils.translation import gettext as _

from search.portal.chips import ShownChip


def steering_links(chip: ShownChip, item: int) -> str:
    """Each makes its mark on the item, or takes it back."""
    clause, links = chip.chip.clause, []
    if clause["type"] != "similar" or chip.chip.negated or item == clause.get("item"):
        return ""
    others = {field: [each for each in clause.get(field, ()) if each != item] for field in ("more", "less")}
    for field in others:
        if item in clause.get(field, ()):
            marks, label = others, _("Undo")
        else:
            marks = others | {field: [*others[field], item]}
            label = _("More of this") if field == "more" else _("Less of this")
        links.append(
            f'<a href="{escape(chip.edited_url(clause | marks))}" rel="nofollow">{escape(label)}</a>'
        )
    return f'<p class="steering">{" ".join(links)}</p>'
