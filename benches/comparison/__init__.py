"""The side-by-side comparison of tabmill with its peers.

`rows` says what is compared. `programs` and `inputs` make what the chosen rows name, `timing` runs
them, `answers` checks them, `results` keeps the figures, and `report` and `chart` show them.
"""
