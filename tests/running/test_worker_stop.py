from tests.support.grouplens import GroupLens

TRIES = "print(Upload.objects.get().tries)"


def test_a_worker_that_is_told_to_stop_does_not_use_up_a_downloads_tries(production_site, tmp_path):
    site = production_site
    with GroupLens(tmp_path / "mirror") as mirror:
        mirror.is_answering.clear()
        site.env |= mirror.settings
        site.run("migrate")
        worker = site.worker()
        site.python("from recommender.services.operations import first_run as r; r.accept([r.RATINGS])")
        site.wait_until(lambda: mirror.asked, "the download to begin")
        assert site.python(TRIES) == "1"
        worker.popen.terminate()
        site.wait_until(lambda: site.python(TRIES) == "0", "the try to be undone")
        worker.kill()
