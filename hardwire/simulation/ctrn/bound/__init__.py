"""A proved bound on the error of a high-precision run. This package is trusted.

A solver proposes a function p, which is a polynomial on each of its steps. Nothing here depends on
how p was found. The error is e = y - p, where y is the exact solution of the ``Problem``.

1. ``defects`` bounds how far p is from satisfying the equation.
2. ``growth`` turns those bounds into bounds on |e|. Each of its steps follows a rule:
   ``absolute`` or ``signed``.
3. ``digits`` rounds p to the numbers that the user gets, and says how many of their digits hold.

Every number is a ball of FLINT's, which holds the exact result whatever the precision. A ball can
only be compared with another if the answer is certain: otherwise, and for NaN, the comparison is
False. So each test here asks for the good case.
"""
