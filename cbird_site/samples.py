"""The sample pictures, which come with scikit-image. Its documentation credits each of them."""

from importlib.util import find_spec
from pathlib import Path

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from catalog.ingest.door import Arrival, admit_all
from catalog.models import Change, Collection, Item, Source, State
from catalog.records import Record

COLLECTION = "Sample pictures"
LOCATION = "sample:"

# File, title, creator, keywords.
SAMPLES = (
    ("astronaut.png", "An astronaut", "NASA", "astronaut, portrait, woman, flag, space shuttle"),
    ("chelsea.png", "Chelsea the cat", "Stefan van der Walt", "cat, tabby, fur"),
    ("coffee.png", "Coffee cup", "Rachel Michetti", "coffee, cup, saucer, spoon, table"),
    ("rocket.jpg", "A rocket on its launch pad", "SpaceX", "rocket, launch pad, sky, tower"),
    ("motorcycle_left.png", "Motorcycle, from the left", "", "motorcycle, garage, bench"),
    ("motorcycle_right.png", "Motorcycle, from the right", "", "motorcycle, garage, bench"),
    ("hubble_deep_field.jpg", "Hubble eXtreme Deep Field", "NASA", "galaxy, star, space"),
    ("camera.png", "Photographer with a tripod", "Lav Varshney", "man, camera, tripod, lawn"),
    ("coins.png", "Greek coins from Pompeii", "", "coin, Pompeii"),
    ("retina.jpg", "A human retina", "Mikael Häggström", "retina, eye, blood vessel"),
    ("horse.png", "Silhouette of a horse", "Andreas Preuss", "horse, silhouette"),
    ("ihc.png", "Stained tissue under the microscope", "", "tissue, gland, microscope"),
    ("moon.png", "Surface of the moon", "", "moon, crater"),
    ("color.png", "Color wheel", "", "color, circle"),
    ("brick.png", "Brick wall", "", "brick, wall"),
    ("grass.png", "Grass", "", "grass"),
    ("gravel.png", "Gravel", "", "gravel, stone"),
    ("clock_motion.png", "Wall clock, blurred by motion", "Stefan van der Walt", "clock, wall"),
    ("page.png", "A printed page", "", "page, text"),
)


def load_samples(workers: int) -> None:
    """Only into a library that has never held anything, so that samples once removed stay away."""
    if Change.objects.exists():
        return
    package = find_spec("skimage")
    assert package is not None
    folder = Path(str(package.origin)).with_name("data")
    collection = Collection.objects.get_or_create(name=COLLECTION)[0]
    arrivals = [
        Arrival(
            folder / name,
            name,
            LOCATION + name,
            record=Record({"title": title, "creator": creator}, dict.fromkeys(keywords.split(", "), 1.0)),
            collection=collection,
            state=State.PUBLISHED,
        )
        for name, title, creator, keywords in SAMPLES
    ]
    list(admit_all(arrivals, workers))


def sample_items() -> QuerySet[Item]:
    """The samples, less any whose bytes the user has since brought too."""
    sources = Source.objects.filter(location__in=[LOCATION + sample[0] for sample in SAMPLES])
    originals = sources.values("original")
    own = Source.objects.filter(original__in=originals).exclude(location__startswith=LOCATION)
    return Item.objects.filter(original__in=originals).exclude(original__in=own.values("original"))


@require_POST
@permission_required("catalog.delete_item")
def remove(request: HttpRequest) -> HttpResponse:
    sample_items().delete()
    Collection.objects.filter(name=COLLECTION, items=None).delete()
    messages.success(request, _("The sample pictures have been removed."))
    return redirect("admin:index")
