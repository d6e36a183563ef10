"""Someone who describes a plot is often after a film that they have seen, which no list would offer."""

from recommender.engine.lists.filters import Filters
from recommender.engine.lists.ranking import top_n
from recommender.engine.lists.wishes import Fit
from recommender.models import User
from recommender.services.asking.understanding import Understanding
from recommender.services.recommending.profiles import profile_of

MOST_SHOWN = 3
# A film stands out if its lead over the tenth best is this many times the tenth's lead over the hundredth.
GOOD, FAIR, CLEAR_LEAD = 10, 100, 1.0
# Or a runner-up would be shown beside the one film that was plainly meant.
SHARE_OF_BEST_LEAD = 0.5


def seen_matches(asked: Understanding, fit: Fit, user: User, filters: Filters) -> list[int]:
    """The ids of the member's seen films that are among the very best fits of all films, seen or not."""
    profile, catalogue = profile_of(user), asked.library.recommender.catalogue
    is_seen = catalogue.among(profile.watched)
    if asked.wish.like or not asked.wish.themes or not is_seen.any():
        return []
    is_shown = asked.library.is_shown & filters.allows(catalogue, asked.library.recommender.traits.fame)
    best = top_n(fit.scores, is_shown & fit.fits, MOST_SHOWN, fit.scores)
    if not is_seen[best].any():
        return []
    field = fit.scores[top_n(fit.scores, asked.library.is_shown, FAIR, fit.scores)]
    good, fair = field[:GOOD][-1], field[-1]
    leads = fit.scores[best] - good
    stands_out = (leads > CLEAR_LEAD * (good - fair)) & (leads >= SHARE_OF_BEST_LEAD * leads[0])
    return catalogue.ids[best[is_seen[best] & stands_out]].tolist()
