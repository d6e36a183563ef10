URGENT_CHANGES = "print(Change.objects.filter(urgent=True).count())"


def assert_refused(result, *words):
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    for word in words:
        assert word in line


def rate_and_await_build(site, member):
    """Rate the top film, see it leave the list at once, and wait for a model that has learnt from it."""
    site.wait_until(lambda: site.python(URGENT_CHANGES) == "0", "the build that follows an import")
    before = member.recommendations()
    film = before["results"][0]["movie"]["id"]
    member.rate(film, 5)
    after = [card["movie"]["id"] for card in member.recommendations()["results"]]
    assert len(after) == 10
    assert film not in after
    site.wait_until(
        lambda: member.recommendations()["model_version"] > before["model_version"], "a new build"
    )
