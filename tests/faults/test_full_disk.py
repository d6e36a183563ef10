"""An embedded site on a real file system of a few megabytes."""

import subprocess

import pytest

ON_A_SMALL_DISK = ["unshare", "-rm", "sh", "-ec", 'mount -t tmpfs -o size=40m small "$0"; exec "$@"']
STORY = """
import shutil
from contextlib import suppress
from django.conf import settings
from django.core.management import call_command
from recommender.formats.sample import read_sample
from recommender.services.recommending import builds, lists
from recommender.services.base import changes
from recommender.services import datasets
from recommender.services.histories import ratings

call_command("migrate", verbosity=0)
datasets.load_dataset(read_sample(), kind=Dataset.Kind.MOVIELENS)
good, ada = builds.rebuild(), User.objects.create(username="ada")
filler = settings.DATA_DIR / "filler"
filler.write_bytes(bytes(shutil.disk_usage(settings.DATA_DIR).free - good.size // 2))

changes.request_rebuild(urgent=True)
with suppress(OSError):
    builds.rebuild_if_due()
failed = ModelBuild.objects.latest("pk")
assert (failed.failure_kind, "disk" in failed.failure) == ("disk", True), failed.failure
assert [folder.name for folder in settings.DATA_DIR.glob("builds/*")] == [good.key]
assert not builds.is_due()
for film in Film.objects.all()[:3]:
    ratings.rate(ada, film, 4)
assert lists.top_list(ada)["model_version"] == good.pk

filler.unlink()
changes.request_rebuild(urgent=True)
print(builds.rebuild_if_due().ratings - good.ratings)
"""


def test_a_rebuild_that_does_not_fit_leaves_the_site_working(empty_site):
    (data := empty_site.folder / "data").mkdir()
    if subprocess.run(["env", *ON_A_SMALL_DISK, data, "true"], capture_output=True).returncode:
        pytest.skip("This system does not let a user mount a tmpfs.")
    empty_site.program = [*ON_A_SMALL_DISK, data, *empty_site.program]
    assert empty_site.python(STORY) == "3"
