"""Agreement and inference on plain arrays.

Nothing is imported here, so that pages which need only `agreement` load neither NumPy nor SciPy.
"""
