"""Show a calculation as a chain of matrices, in HTML. It needs no Django set-up.

from recommender.chain import write_chain

write_chain([("Ratings", r), ("Similarities", s)], "chain.html")
"""

from recommender.chain.html import chain_html, write_chain
from recommender.chain.matrix import Matrix
from recommender.chain.steps import Names, textbook_chain

__all__ = ["Matrix", "Names", "chain_html", "textbook_chain", "write_chain"]
