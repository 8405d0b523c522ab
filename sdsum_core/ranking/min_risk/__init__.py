"""`min-risk`: choose the summary of least risk (Lo et al. 2012, equation 1), with 1 - ROUGE-2 as the loss.

A network (`network.py`) predicts which of a story's bigrams a reference would hold, from what `inputs.py`
computes for each. `search.py` then looks for the set of sentences with the best expected ROUGE-2.
"""

from sdsum_core.ranking.min_risk.learning import learn
from sdsum_core.ranking.min_risk.ranker import Ranker

__all__ = ["Ranker", "learn"]
