"""One `sdsum summarize`: what there is to do, and who does it."""
