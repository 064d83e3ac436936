"""The numbers inside the signals. `eval/code_search/tune.py --shapes` refits them."""

ABBREVIATED = 30
"""How much, in percent, a word counts that is the start of a term."""
EXTENDED = 30
"""The same for a word that starts with the term."""
REPEATED = 0.5
"""The power of how often a query says a term."""
TITLE = 3.0
"""The factor for a term in a report's first line."""
VERB = 0.4
"""The factor for the verb that a task opens with."""
WHOLE = 0.7
"""The factor for an identifier as a whole, beside its parts."""
UNIT_K1 = 1.2
"""BM25's saturation, for symbols."""
UNIT_B = 0.6
"""BM25's length normalisation, for symbols."""
FILE_K1 = 1.5
FILE_B = 0.6
NEAR = 2
"""Words. Two terms that are no further apart make a phrase."""
