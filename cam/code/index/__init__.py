"""Everything between the disk and the graph's tables.

`graph.Graph` is the way in. It asks `stamps` whether anything changed, and only then loads the rest: `survey` works
out what changed, `update` has `pool` extract and link it, and `store` holds the result.
"""
