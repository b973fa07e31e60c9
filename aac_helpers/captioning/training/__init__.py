"""Training a captioner: start at `train.py`, and then read `loop.py`."""
