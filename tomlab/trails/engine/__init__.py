"""The simulation of Krebbers' thesis, in NumPy. It imports nothing from Django or from tomlab.

`parameters` and `boards` load no NumPy, so a web server can use them for free.
"""
