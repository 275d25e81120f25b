import matplotlib
from hypothesis import settings

# These run only when named on the command line: one needs Chromium, and the other
# tests cells that a student may change.
collect_ignore = ["browser", "reference_notebook"]

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")
