"""What each signal adds to a hit's score: as `eval/code_search/tune.py` fits them, with more on names and doc comments.

The fit is to commit subjects, which favour long functions and say less of a symbol's name than a person asking does.
"""

WEIGHTS = {
    "name": 0.35,
    "owner": 0.45,
    "path": 0.75,
    "signature": 0.25,
    "doc": 0.15,
    "body": 0.7,
    "anywhere": 0.85,
    "name_covered": 0.3,
    "name_is_query": 0.5,
    "named": 0.35,
    "phrases": 0.55,
    "file": 0.65,
    "size": 0.4,
    "callable": 0.15,
    "type": 0.1,
    "is_file": -0.3,
    "secondary": -0.3,
}
