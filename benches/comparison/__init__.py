"""The side-by-side comparison of tabmill with its peers.

`rows` says what is compared, and `queries` spells it for the query engines. `programs`, `inputs`,
`release` and `hdfs` make what the chosen rows name, `timing` runs each `side` of them, `answers`
checks them, `results` keeps the figures, and `report` and `chart` show them.
"""
