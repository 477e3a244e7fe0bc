"""Measure luck: the worth of the cards that came, less the mean worth of those that could have come.

That averages zero whatever the evaluator gets wrong, so taking it from a result leaves the result unbiased.
"""
