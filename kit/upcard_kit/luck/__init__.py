"""What the cards gave: the worth of those that came, less the mean worth of those that could have.

That averages zero whatever the evaluator gets wrong, so taking it from a result leaves the result unbiased.
"""
